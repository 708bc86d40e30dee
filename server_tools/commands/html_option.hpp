#pragma once

#include "core/cli/command_line.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops {

// --html and --players, which `diff` and `simulate` share.
class HtmlOption {
 public:
  void declare(cli::Command& command);
  bool is_given() const { return !file_.empty(); }
  // Before the work. Refuses to replace anything but a web page, such as a trace that took the option's place.
  void check() const;
  // `update` and `simulation` are the commands' results, or null.
  void write(const Repo& repo, const StoredRelease& release, const Json& update, const Json& simulation) const;

 private:
  std::string file_;
  int players_ = 100'000;
};

}  // namespace sprout::ops
