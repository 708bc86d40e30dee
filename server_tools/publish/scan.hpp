#pragma once

#include "server_tools/publish/build.hpp"
#include "server_tools/publish/notices.hpp"

namespace sprout::ops {

struct ScanOptions {
  std::string config_file;  // not shipped, if it lies in the build
  std::string key_file;
  std::optional<std::string> repo_folder;
  bool follow_links = false;        // copy the targets of links that leave the build
  std::vector<std::string> traces;  // not shipped, nor what recording them left beside them
};

// Lists what a build ships, and applies the rules. No file is read. Fails naming all that cannot be shipped.
Build scan_build(const std::string& folder, const Config& config, const ScanOptions& options, Notices& notices);

}  // namespace sprout::ops
