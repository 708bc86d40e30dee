#include "downloader/apply/site.hpp"

#include "core/crypto/sha256.hpp"

namespace sprout::downloader {

std::string Site::staged(std::string_view path) const {
  return join(staging(), to_hex(sha256(path).view().substr(0, 16)));
}

Stamp give_mode(const std::string& path, uint32_t mode) {
  std::optional<os::FileInfo> info = os::info(path);
  if (info && info->mode != mode && info->kind != os::FileKind::link) {
    os::set_mode(path, mode);
    info = os::info(path);
  }
  if (!info) fail(Fault::not_found, "{} was removed while Sprout was placing it; run the command again", path);
  return Stamp::of(*info);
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
