#pragma once

#include <optional>
#include <string_view>

namespace sprout::ops {

// Finds the request's query in the lines of one access log: the common and combined formats of nginx and Apache, S3's,
// and CloudFront's. The referrer and the user agent, which a sender fills as it likes, are never looked at.
class AccessLog {
 public:
  // Nothing if the line records no request; empty text if the request had no query.
  std::optional<std::string_view> query_of(std::string_view line);

 private:
  size_t query_column_ = 11;  // CloudFront's, unless a "#Fields:" line says otherwise
};

}  // namespace sprout::ops
