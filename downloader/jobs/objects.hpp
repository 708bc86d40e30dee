#pragma once

#include "core/net/document.hpp"
#include "downloader/jobs/job.hpp"

namespace sprout::downloader {

enum class Copy : uint8_t {
  any,     // all sound copies are alike, so the best host is asked first
  newest,  // a mirror's may be stale, so they are asked only if `origin` fails, and then each has its say
};

// Throws if the document from this address is not the right one. It is called for one at a time.
using AcceptObject = std::function<void(const net::Document&, const std::string& url)>;

// Downloads one of the repo's small objects as net::get_document does, with the login's tokens, and from the mirrors if
// `origin` is the install's own. If no host has it, the error is that of `origin`.
void get_object(Job& job, const Origin& origin, const std::string& object, Copy copy, net::TimeLimit limit,
                const AcceptObject& accept);

}  // namespace sprout::downloader
