#pragma once

namespace sprout::os {

// While one lives, this thread examines and reads a folder's files without walking the folder's path for each, which
// takes half the time. Keep it brief: a folder that is moved meanwhile may go unnoticed. On Windows it does nothing.
class NearbyPaths {
 public:
  NearbyPaths();
  NearbyPaths(const NearbyPaths&) = delete;
  NearbyPaths& operator=(const NearbyPaths&) = delete;
  ~NearbyPaths();  // NOLINT(performance-trivially-destructible): it is not on Linux
};

}  // namespace sprout::os
