#pragma once

#include "core/format/release.hpp"
#include "core/net/http.hpp"
#include "core/path.hpp"

namespace sprout::downloader {

// Where the repo is served.
struct Origin {
  std::string url;
  std::string ca;

  net::Get get(std::string_view object) const { return {.url = join(url, object), .ca = ca}; }
};

}  // namespace sprout::downloader
