#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "core/format/placed_files.hpp"

namespace sprout::downloader {

// Takes a sentence for the player.
using Tell = std::function<void(const std::string&)>;

// A folder that gets real files, and a folder of Sprout's own inside it.
struct Site {
  std::string root;
  std::string own;

  static Site of(const InstallPaths& paths) { return {paths.root(), paths.own()}; }

  std::string at(std::string_view path) const { return join(root, path); }
  std::string record() const { return join(own, kPlacedRecord); }
  std::string journal() const { return join(own, "journal"); }
  std::string staging() const { return join(own, "staging"); }
};

// Sets the mode of a file or folder and calls `changed`, unless it has that mode. Returns how it then looks.
Stamp give_mode(const std::string& path, uint32_t mode, const std::function<void()>& changed = {});

// Makes paths on the volume of `folder` durable. `path_of` gives each, or nothing to leave one out.
void sync_each(const std::string& folder, size_t count, const std::function<std::string(size_t)>& path_of);

// Looks at a site's paths without ever passing through a link. Thread-safe.
class Ground {
 public:
  static constexpr uint32_t kToRead = 0500;
  static constexpr uint32_t kToChange = 0700;

  // Each folder on the way gets the `access` bits that its mode lacks.
  Ground(const Site& site, uint32_t access) : site_(site), access_(access) {}

  // Empty unless only real folders lead to the path.
  std::optional<os::FileInfo> info(std::string_view path);
  // The answer is remembered.
  bool is_folder(std::string_view path);

 private:
  static uint64_t next_serial();
  bool look_for_folder(std::string_view path);

  const uint64_t serial_ = next_serial();
  const Site& site_;
  uint32_t access_;
  std::recursive_mutex mutex_;
  std::unordered_map<std::string, bool> folders_;
};

}  // namespace sprout::downloader
