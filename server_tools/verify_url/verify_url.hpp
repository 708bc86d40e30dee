#pragma once

#include "server_tools/upkeep/verify.hpp"

namespace sprout::ops {

struct UrlOptions {
  std::string url;     // as net::check_repo_url gives it
  std::string ca;      // PEM certificates trusted beside the system's
  std::string access;  // a login program's answer, for a private CDN
  bool quick = false;  // compare only the end of each pack
};

// Checks what players get of every channel and of the releases and programs that it names, from the address and from
// each mirror. Returns the addresses that it asked.
std::vector<std::string> verify_url(const Repo& repo, const UrlOptions& options, Findings& findings);

}  // namespace sprout::ops
