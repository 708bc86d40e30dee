#pragma once

#include <optional>

#include "core/install/own_programs.hpp"
#include "core/os/file.hpp"

// Folders that hold programs for a while. The starter shares this with the launcher.
namespace sprout::launcher::setup {

// A new folder, removed with this object. What a killed installer left is removed by the next one.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::string& folder() const { return folder_; }

 private:
  std::string folder_;
  std::optional<os::File> lock_;
};

// Takes an install's programs out of it. Windows lets a running program be moved but not removed, so there a copy of
// the starter, run with kSweepFlag, removes them once they have ended.
void discard_programs(const InstallPaths& paths);

inline constexpr const char* kSweepFlag = "--sweep";
// Only for a folder that discard_programs made. Returns whether it is gone.
bool sweep(const std::string& folder);

}  // namespace sprout::launcher::setup
