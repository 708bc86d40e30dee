#pragma once

#include <map>

#include "server_tools/publish/build.hpp"
#include "server_tools/publish/notices.hpp"

namespace sprout::ops {

// What came of one file's ladder.
struct Rungs {
  std::vector<std::optional<LevelDraft>> levels;  // one for each of the rule's; empty where none was got
  uint32_t recipe = 0;                            // of all the makers, if they ran to the end
  std::string failure;
};

// Appends the rungs to their entries' levels, so that the members of a group end up with equally many.
void attach_ladders(Build& build, std::map<size_t, Rungs> ladders, Notices& notices);

}  // namespace sprout::ops
