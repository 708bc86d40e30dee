#pragma once

// What `sprout play` tells the libsprout inside a game.
namespace sprout::vfs {

inline constexpr const char* kRootVariable = "SPROUT_ROOT";      // the game's folder
inline constexpr const char* kLayoutVariable = "SPROUT_LAYOUT";  // which of the install's releases to read
inline constexpr const char* kTraceVariable = "SPROUT_TRACE";    // the trace being recorded
inline constexpr const char* kLookupVariable = "SPROUT_LOOKUP";  // "windows", for an unpublished build

}  // namespace sprout::vfs
