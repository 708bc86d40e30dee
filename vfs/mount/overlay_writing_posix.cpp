#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "core/path.hpp"
#include "vfs/mount/overlay_posix.hpp"
#include "vfs/mount/refusal_posix.hpp"

namespace sprout::vfs {
namespace {

constexpr uint64_t kCopyStep = 1 << 20;

// For this run only. Start scripts often chmod the program, and a copy of it would never be updated.
void change_in_memory(Stat& stat, const AttributeChange& change) {
  if (change.mode) stat.mode = *change.mode & ACCESSPERMS;
  timespec time = change.times[1];
  if (time.tv_nsec == UTIME_NOW) std::timespec_get(&time, TIME_UTC);
  if (time.tv_nsec != UTIME_OMIT) stat.modified = std::clamp<int64_t>(time.tv_sec, 0, 9'000'000'000) * 1'000'000'000;
}

}  // namespace

void Overlay::copy_and_retry(const Caller& caller, const Node& node, uint64_t size) {
  const auto source = patience_.get(caller, [&](const Wait& wait) { return content_.open(node.path, wait); });
  const bool whole = size >= source->stat().sizes[0];
  size = std::min(size, source->stat().sizes[0]);
  std::unique_lock lock(mutex_);
  const std::string draft = player_.new_draft();
  lock.unlock();
  try {
    const os::File copy(draft, os::Open::create, source->stat().mode | S_IRUSR | S_IWUSR);
    for (uint64_t done = 0; done < size; done += kCopyStep) {
      const Range range{done, std::min(size, done + kCopyStep)};
      copy.append(patience_.get(caller, [&](const Wait& wait) { return source->view(0, range, wait); }).bytes);
    }
    copy.sync();
    lock.lock();
    player_.adopt(draft, node.path, whole ? PlayerFolder::Copy::whole : PlayerFolder::Copy::cut);
  } catch (...) {
    os::remove(draft);
    throw;
  }
  os::remove(draft);
  refuse(ESTALE);
}

Description Overlay::create(NodeId folder, std::string_view name, const std::function<void(const std::string&)>& make) {
  const std::scoped_lock lock(mutex_);
  const std::string path = path_in(folder, name);
  const std::string place = player_.prepare(path);
  make(place);
  player_.note_change(place);
  const auto made = player_.attributes(path);
  if (!made) refuse(ENOENT);
  return announce(*nodes_.add(path, made->st_mode & S_IFMT));
}

std::unique_ptr<Handle> Overlay::adopt(NodeId id, std::shared_ptr<PlayerFile> file) {
  const std::scoped_lock lock(mutex_);
  return handle_for(nodes_.at(id), std::move(file));
}

Description Overlay::change(const Caller& caller, NodeId id, const AttributeChange& change, const Handle* handle) {
  std::unique_lock lock(mutex_);
  const auto node = nodes_.at(id);
  if (node->game && change.size) {
    lock.unlock();
    copy_and_retry(caller, *node, *change.size);
  }
  if (node->game && (!node->is_folder() || !player_.attributes(node->path))) {
    change_in_memory(*node->game, change);
  } else {
    change_on_disk(*node, change, handle);
  }
  return describe(*node);
}

void Overlay::change_on_disk(const Node& node, const AttributeChange& change, const Handle* handle) {
  if (!node.named && !node.open_file) refuse(ESTALE);
  if (node.named) player_.keep(node.path);
  const std::string path =
      node.named ? player_.full(node.path) : fmt::format("/proc/self/fd/{}", node.open_file->descriptor());
  if (change.size) {
    const auto size = static_cast<off_t>(*change.size);
    or_refuse(handle != nullptr ? ::ftruncate(handle->player->descriptor(), size) : ::truncate(path.c_str(), size));
  }
  if (change.mode) or_refuse(::chmod(path.c_str(), *change.mode));
  or_refuse(::utimensat(AT_FDCWD, path.c_str(), change.times.data(), node.named ? AT_SYMLINK_NOFOLLOW : 0));
}

void Overlay::remove(NodeId folder, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  const std::string path = path_in(folder, name);
  if (const auto node = nodes_.find(path); node && node->game) refuse(EROFS);
  const std::string place = player_.full(path);
  or_refuse(std::remove(place.c_str()));
  player_.note_change(place);
  nodes_.unname(path);
}

void Overlay::rename(NodeId folder, std::string_view name, NodeId new_folder, std::string_view new_name,
                     unsigned flags) {
  if ((flags & ~unsigned{RENAME_NOREPLACE}) != 0) refuse(EINVAL);
  const std::scoped_lock lock(mutex_);
  const std::string from = path_in(folder, name);
  const std::string to = path_in(new_folder, new_name);
  if (const auto node = nodes_.find(from); node && node->game) refuse(EROFS);
  if (const auto node = nodes_.find(to); node && node->game && node->is_folder()) refuse(ENOTEMPTY);
  const std::string old_place = player_.full(from);
  const std::string new_place = player_.prepare(to);
  or_refuse(::rename(old_place.c_str(), new_place.c_str()));
  player_.note_change(old_place);
  player_.note_change(new_place);
  nodes_.move(from, to);
}

void Overlay::sync_folder(NodeId id) {
  std::unique_lock lock(mutex_);
  const std::string path = nodes_.at(id)->path;
  if (!player_.attributes(path)) return;
  lock.unlock();
  os::sync_folder(player_.full(path));
}

}  // namespace sprout::vfs
