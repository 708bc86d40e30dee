#pragma once

#include "server_tools/repo/repo.hpp"

// The two XML documents that an S3 server sends.
namespace sprout::ops {

struct S3Error {
  std::string code;
  std::string message;
};

// One page of a listing. Names are whole keys.
struct S3Page {
  std::vector<StoredObject> objects;
  std::vector<std::string> folders;  // each ends in a slash
  std::string next;                  // the token of the next page, if there is one
};

// Empty if the body is not such a document.
S3Error parse_s3_error(ByteView body);
S3Page parse_s3_page(ByteView body);

}  // namespace sprout::ops
