#pragma once

#include "core/cli/command_line.hpp"

namespace sprout::ops {

inline cli::Command& declare_repo(cli::Command& command, std::string& repo) {
  return command.text("--repo", repo, "The repo: a folder or s3://bucket/prefix", cli::Need::required);
}

}  // namespace sprout::ops
