#include "downloader/apply/site.hpp"

#include <atomic>

namespace sprout::downloader {

Stamp give_mode(const std::string& path, uint32_t mode, const std::function<void()>& changed) {
  std::optional<os::FileInfo> info = os::info(path);
  if (info && info->mode != mode && info->kind != os::FileKind::link) {
    os::set_mode(path, mode);
    if (changed) changed();
    info = os::info(path);
  }
  if (!info) fail(Fault::not_found, "{} was removed while Sprout was placing it; run the command again", path);
  return Stamp::of(*info);
}

void sync_each(const std::string& folder, size_t count, const std::function<std::string(size_t)>& path_of) {
  constexpr size_t kPathsAtOnce = 50'000;
  std::vector<std::string> paths;
  for (size_t i = 0; i < count; ++i) {
    if (std::string path = path_of(i); !path.empty()) paths.push_back(std::move(path));
    if (paths.size() == kPathsAtOnce || i + 1 == count) os::sync_many(folder, std::exchange(paths, {}));
  }
}

std::optional<os::FileInfo> Ground::info(std::string_view path) {
  return is_folder(parent_of(path)) ? os::info(site_.at(path)) : std::nullopt;
}

uint64_t Ground::next_serial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

bool Ground::is_folder(std::string_view path) {
  if (path.empty()) return true;
  // A folder's files are asked for one after another, and threads that met at the lock for each would take turns.
  thread_local std::tuple<uint64_t, std::string, bool> last;
  auto& [ground, folder, real] = last;
  if (ground != serial_ || folder != path) last = {serial_, std::string(path), look_for_folder(path)};
  return real;
}

bool Ground::look_for_folder(std::string_view path) {
  const std::lock_guard lock(mutex_);
  if (const auto known = folders_.find(std::string(path)); known != folders_.end()) return known->second;
  const std::optional<os::FileInfo> found = info(path);
  const bool real = found && found->kind == os::FileKind::folder;
  if (real && (found->mode & access_) != access_) os::set_mode(site_.at(path), found->mode | access_);
  folders_.emplace(path, real);
  return real;
}

}  // namespace sprout::downloader
