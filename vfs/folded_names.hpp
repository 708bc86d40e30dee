#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include "core/units.hpp"

namespace sprout::vfs {

// Finds names on a disk as Windows would, without listing a folder for each. Thread-safe.
class FoldedNames {
 public:
  // How `name` is spelled in the folder, if it is there.
  std::optional<std::string> find(const std::string& folder, std::string_view name);
  // Says that the caller has made or removed a path, which spares its folder a new listing.
  void note_change(const std::string& path);

 private:
  struct Listing {
    std::unordered_map<std::string, std::string> names;  // by their folded form
    int64_t modified = 0;
    // A change within a tick of the last leaves the folder's time as it is. So the listing of a folder that changed
    // lately expires, though late enough that listing takes a small share of the time.
    bool settled = false;
    Clock::time_point expires;
  };

  static Listing list(const std::string& folder, int64_t modified);

  std::mutex mutex_;
  std::unordered_map<std::string, Listing> listings_;
};

}  // namespace sprout::vfs
