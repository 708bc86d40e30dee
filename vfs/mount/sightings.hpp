#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/os/file.hpp"

namespace sprout::vfs {

// Which stand-ins games have seen. It dates each real file after every run that saw its stand-in, so that a game's own
// texture cache does not keep the blurred one. Not thread-safe.
//
// The state file is JSON lines: a header, then {"path", "modified"}. A sighting is appended at once with no time, as
// the run may be killed, and the next run gives it the time of its own start.
class Sightings {
 public:
  // With an empty path nothing is kept between runs.
  explicit Sightings(std::string state_file);

  void note(const std::string& path);
  // The earliest time that the real file may show, in nanoseconds since 1970.
  int64_t earliest(const std::string& path) const;

 private:
  void load();
  void save() const;

  std::string state_file_;
  std::optional<os::File> running_;  // locked by each run
  std::map<std::string, int64_t> modified_;
  std::set<std::string> seen_;
};

}  // namespace sprout::vfs
