#pragma once

#include <tuple>

#include "core/os/file.hpp"
#include "server_tools/init/survey.hpp"

namespace sprout::ops {

// Picks the game among a build's programs.
class ProgramSearch {
 public:
  void consider(const std::string& build, const std::string& path, const os::FileInfo& info);
  std::map<std::string, GameProgram> result() const;

 private:
  struct Candidate {
    GameProgram program;
    // Higher is likelier: not named like a tool, links libsprout, lies near the top, is large.
    std::tuple<bool, bool, int64_t, uint64_t> rank;
  };

  std::map<std::string, Candidate> best_;
  std::set<std::string> ships_libsprout_;  // platforms; a script or a plug-in may be what loads it
};

}  // namespace sprout::ops
