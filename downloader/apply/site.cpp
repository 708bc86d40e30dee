#include "downloader/apply/site.hpp"

namespace sprout::downloader {

Stamp give_mode(const std::string& path, uint32_t mode) {
  std::optional<os::FileInfo> info = os::info(path);
  if (info && info->mode != mode && info->kind != os::FileKind::link) {
    os::set_mode(path, mode);
    info = os::info(path);
  }
  if (!info) fail(Fault::not_found, "{} was removed while Sprout was placing it; run the command again", path);
  return Stamp::of(*info);
}

void each_entry(size_t count, const std::function<void(size_t)>& work, size_t thread_count) {
  constexpr size_t kRunsEach = 200;  // as one entry may take far longer than the rest
  const size_t run = 1 + count / (kRunsEach * thread_count);
  const auto work_on_run = [&](size_t number) {
    for (size_t i = number * run; i < std::min(count, (number + 1) * run); ++i) work(i);
  };
  parallel_for((count + run - 1) / run, work_on_run, thread_count);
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

bool Ground::is_folder(std::string_view path) {
  if (path.empty()) return true;
  const std::lock_guard lock(mutex_);
  if (const auto known = folders_.find(std::string(path)); known != folders_.end()) return known->second;
  const std::optional<os::FileInfo> found = info(path);
  const bool real = found && found->kind == os::FileKind::folder;
  if (real && (found->mode & access_) != access_) os::set_mode(site_.at(path), found->mode | access_);
  folders_.emplace(path, real);
  return real;
}

}  // namespace sprout::downloader
