#include "vfs/mount/operations_posix.hpp"

#include <unistd.h>

#include "core/path.hpp"
#include "vfs/mount/refusal_posix.hpp"
#include "vfs/mount/request_posix.hpp"

namespace sprout::vfs {
namespace {

constexpr unsigned kMaxBackground = 128;
constexpr uint64_t kPrimedSize = 131'072;
constexpr double kUnaskedLifetime = 20;       // seconds
constexpr ino_t kUnlistedInode = 0xffffffff;  // as libfuse's own listings have it

using Listing = std::vector<FolderEntry>;

Served& served(fuse_req_t request) { return *static_cast<Served*>(fuse_req_userdata(request)); }
Overlay& overlay(fuse_req_t request) { return served(request).overlay; }
Request waiting(fuse_req_t request) { return {request, served(request).cancel.get_token()}; }

template <class Open>
Open* opened(const fuse_file_info* file) {
  return reinterpret_cast<Open*>(file->fh);  // NOLINT(performance-no-int-to-ptr): FUSE keeps it as a number
}

// Wraps an operation, to answer for it if it throws.
template <auto Operation, class... Arguments>
void guarded(fuse_req_t request, Arguments... arguments) {
  try {
    Operation(request, arguments...);
  } catch (const std::system_error& refusal) {
    fuse_reply_err(request, refusal.code().value());
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    served(request).patience.report(error);
    fuse_reply_err(request, error.fault() == Fault::no_space ? ENOSPC : EIO);
  }
}

bool is_warm_up(fuse_req_t request) { return served(request).warm_up.is_own(fuse_req_ctx(request)->pid); }

// Whether a request is a step of the game's start, for the next start to take ahead of it.
bool is_step(fuse_req_t request) { return served(request).steps.is_noting() && !is_warm_up(request); }

void note_read(fuse_req_t request, const Handle& handle, Range range) {
  if (!handle.game || handle.node->level > 0 || !is_step(request)) return;
  served(request).steps.note_read(handle.game->path(), handle.size, range);
}

fuse_entry_param to_entry(const Description& found) {
  return {.ino = found.id,
          .attr = found.attributes,
          .attr_timeout = found.attribute_lifetime,
          .entry_timeout = found.name_lifetime};
}

void reply_entry(fuse_req_t request, const Description& found) {
  const fuse_entry_param entry = to_entry(found);
  fuse_reply_entry(request, &entry);
}

void reply_attributes(fuse_req_t request, const Description& found) {
  fuse_reply_attr(request, &found.attributes, found.attribute_lifetime);
}

void on_init(void* data, fuse_conn_info* connection) {
  auto& state = *static_cast<Served*>(data);
  if (!state.eager) {
    connection->max_readahead = std::min(connection->max_readahead, kShortReadAhead);
    connection->want &= ~FUSE_CAP_READDIRPLUS;
  }
  connection->want &= ~FUSE_CAP_READDIRPLUS_AUTO;  // it gives up on a game that lists first and opens later
  state.kernel_reads_ahead = (connection->capable & FUSE_CAP_ASYNC_READ) != 0;
  connection->max_background = connection->congestion_threshold = kMaxBackground;
  connection->want |= connection->capable & FUSE_CAP_CACHE_SYMLINKS;
}

void on_lookup(fuse_req_t request, fuse_ino_t folder, const char* name) {
  Description found = overlay(request).lookup(waiting(request).caller(), folder, name);
  // A game that first looks later may be looking for what another program has saved since.
  if (found.id == 0 && is_warm_up(request)) found.name_lifetime = std::min(found.name_lifetime, kUnaskedLifetime);
  if (found.name_lifetime > 0 && is_step(request)) {
    served(request).steps.note({StartStep::Kind::look, join(overlay(request).path_of(folder), name)});
  }
  reply_entry(request, found);
}

void on_forget(fuse_req_t request, fuse_ino_t id, uint64_t lookups) {
  overlay(request).forget(id, lookups);
  fuse_reply_none(request);
}

void on_getattr(fuse_req_t request, fuse_ino_t id, fuse_file_info*) {
  reply_attributes(request, overlay(request).describe(id));
}

void on_setattr(fuse_req_t request, fuse_ino_t id, Attributes* wanted, int fields, fuse_file_info* file) {
  const auto has = [&](int field) { return (fields & field) != 0; };
  AttributeChange change;
  if (has(FUSE_SET_ATTR_MODE)) change.mode = wanted->st_mode & ALLPERMS;
  if (has(FUSE_SET_ATTR_SIZE)) change.size = wanted->st_size;
  if (has(FUSE_SET_ATTR_ATIME)) change.times[0] = wanted->st_atim;
  if (has(FUSE_SET_ATTR_MTIME)) change.times[1] = wanted->st_mtim;
  const Handle* handle = change.size && file != nullptr ? opened<Handle>(file) : nullptr;
  const Description changed = overlay(request).change(waiting(request).caller(), id, change, handle);
  reply_attributes(request, changed);
}

void on_readlink(fuse_req_t request, fuse_ino_t id) {
  fuse_reply_readlink(request, overlay(request).read_link(id).c_str());
}

void on_mknod(fuse_req_t request, fuse_ino_t folder, const char* name, mode_t mode, dev_t device) {
  const auto make = [&](const std::string& path) { or_refuse(::mknod(path.c_str(), mode, device)); };
  reply_entry(request, overlay(request).create(folder, name, make));
}

void on_mkdir(fuse_req_t request, fuse_ino_t folder, const char* name, mode_t mode) {
  const auto make = [&](const std::string& path) { or_refuse(::mkdir(path.c_str(), mode)); };
  reply_entry(request, overlay(request).create(folder, name, make));
}

void on_symlink(fuse_req_t request, const char* target, fuse_ino_t folder, const char* name) {
  const auto make = [&](const std::string& path) { or_refuse(::symlink(target, path.c_str())); };
  reply_entry(request, overlay(request).create(folder, name, make));
}

// The answer of a file system without hard links, for which programs have a fallback.
void on_link(fuse_req_t request, fuse_ino_t, fuse_ino_t, const char*) { fuse_reply_err(request, EPERM); }

void on_remove(fuse_req_t request, fuse_ino_t folder, const char* name) {
  overlay(request).remove(folder, name);
  fuse_reply_err(request, 0);
}

void on_rename(fuse_req_t request, fuse_ino_t folder, const char* name, fuse_ino_t new_folder, const char* new_name,
               unsigned flags) {
  overlay(request).rename(folder, name, new_folder, new_name, flags);
  fuse_reply_err(request, 0);
}

std::span<char> scratch(size_t size) {
  thread_local Bytes buffer;
  if (buffer.size() < size) buffer.resize(size);
  return {buffer.data(), size};
}

// Puts the start of a file into the page cache, which costs less than the round trips of its first reads.
void prime(fuse_session* session, const Handle& handle) {
  try {
    const std::span<char> start = scratch(std::min(handle.size, kPrimedSize));
    if (start.empty() || handle.game->read(handle.node->level, 0, start, Wait::never()) != start.size()) return;
    fuse_bufvec bytes{.count = 1};
    bytes.buf[0] = {.size = start.size(), .mem = start.data()};
    fuse_lowlevel_notify_store(session, handle.node->id, 0, &bytes, FUSE_BUF_NO_SPLICE);
  } catch (const Error&) {  // a read will meet the same, and wait or report it
  }
}

void on_open(fuse_req_t request, fuse_ino_t id, fuse_file_info* file) {
  const Opener opener = is_warm_up(request) ? Opener::warm_up : Opener::game;
  auto handle = overlay(request).open(waiting(request).caller(), id, file->flags, opener);
  // Other opens wait for this, so no read holds a page that it needs.
  if (handle->game && served(request).eager)
    std::call_once(handle->node->first_open, prime, served(request).session, *handle);
  note_read(request, *handle, {0, 1});
  file->keep_cache = handle->game ? 1 : 0;
  file->fh = reinterpret_cast<uintptr_t>(handle.release());
  fuse_reply_open(request, file);
}

void on_create(fuse_req_t request, fuse_ino_t folder, const char* name, mode_t mode, fuse_file_info* file) {
  std::shared_ptr<PlayerFile> made;
  const auto make = [&](const std::string& path) { made = std::make_shared<PlayerFile>(path, file->flags, mode); };
  const fuse_entry_param entry = to_entry(overlay(request).create(folder, name, make));
  file->fh = reinterpret_cast<uintptr_t>(overlay(request).adopt(entry.ino, made).release());
  fuse_reply_create(request, &entry, file);
}

void on_release(fuse_req_t request, fuse_ino_t, fuse_file_info* file) {
  overlay(request).close(std::unique_ptr<Handle>(opened<Handle>(file)));
  fuse_reply_err(request, 0);
}

void read_player_file(fuse_req_t request, const PlayerFile& file, size_t size, off_t offset) {
  fuse_bufvec source{.count = 1};
  source.buf[0] = {.size = size,
                   .flags = static_cast<fuse_buf_flags>(FUSE_BUF_IS_FD | FUSE_BUF_FD_SEEK | FUSE_BUF_FD_RETRY),
                   .fd = file.descriptor(),
                   .pos = offset};
  fuse_reply_data(request, &source, FUSE_BUF_NO_SPLICE);
}

void on_read(fuse_req_t request, fuse_ino_t, size_t size, off_t offset, fuse_file_info* file) {
  const Handle& handle = *opened<Handle>(file);
  if (handle.player) return read_player_file(request, *handle.player, size, offset);
  static const auto page_size = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  const bool asks_again = served(request).kernel_reads_ahead && size > page_size && (file->flags & O_DIRECT) == 0;
  const auto need = asks_again ? ReadAhead::Need::unknown : ReadAhead::Need::certain;
  const uint64_t begin = std::min<uint64_t>(offset, handle.size);
  const std::span<char> out = scratch(std::min<uint64_t>(size, handle.size - begin));
  Node& node = *handle.node;
  const bool filled = node.read_ahead.read(*handle.game, node.level, begin, out, need, served(request).patience,
                                           waiting(request).caller());
  if (!filled) refuse(EAGAIN);
  note_read(request, handle, {begin, begin + out.size()});
  fuse_reply_buf(request, out.data(), out.size());
}

void on_write(fuse_req_t request, fuse_ino_t, const char* bytes, size_t size, off_t offset, fuse_file_info* file) {
  const Handle& handle = *opened<Handle>(file);
  overlay(request).before_write(handle);
  const int descriptor = handle.player->descriptor();
  size_t done = 0;
  while (done < size)
    done += or_refuse(::pwrite(descriptor, bytes + done, size - done, offset + static_cast<off_t>(done)));
  fuse_reply_write(request, size);
}

void on_fsync(fuse_req_t request, fuse_ino_t, int, fuse_file_info* file) {
  if (const auto& player = opened<Handle>(file)->player) or_refuse(::fsync(player->descriptor()));
  fuse_reply_err(request, 0);
}

void on_opendir(fuse_req_t request, fuse_ino_t id, fuse_file_info* file) {
  // A name with backslashes changes a folder without the kernel knowing which.
  file->cache_readdir = overlay(request).lookup_style() == Lookup::exact ? 1 : 0;
  file->keep_cache = file->cache_readdir != 0 && overlay(request).is_unchanged(id) ? 1 : 0;
  if (file->cache_readdir != 0 && is_step(request)) {
    served(request).steps.note({StartStep::Kind::list, overlay(request).path_of(id)});
  }
  file->fh = reinterpret_cast<uintptr_t>(std::make_unique<Listing>().release());
  fuse_reply_open(request, file);
}

Attributes unlisted(const FolderEntry& entry) {
  Attributes attributes{};
  attributes.st_ino = kUnlistedInode;
  attributes.st_mode = entry.type;
  return attributes;
}

// These two return the size that the entry needs, and write it if there is room.
size_t add_name(fuse_req_t request, fuse_ino_t, const FolderEntry& entry, off_t next, std::span<char> room) {
  const Attributes attributes = unlisted(entry);
  return fuse_add_direntry(request, room.data(), room.size(), entry.name.c_str(), &attributes, next);
}

size_t add_description(fuse_req_t request, fuse_ino_t folder, const FolderEntry& entry, off_t next,
                       std::span<char> room) {
  const size_t needed = fuse_add_direntry_plus(request, nullptr, 0, entry.name.c_str(), nullptr, next);
  if (needed > room.size()) return needed;
  fuse_entry_param described = to_entry(overlay(request).introduce(folder, entry));
  if (described.ino == 0) described.attr = unlisted(entry);
  return fuse_add_direntry_plus(request, room.data(), room.size(), entry.name.c_str(), &described, next);
}

template <auto Add>
void on_readdir(fuse_req_t request, fuse_ino_t id, size_t size, off_t offset, fuse_file_info* file) {
  Listing& listing = *opened<Listing>(file);
  if (offset == 0 || listing.empty()) listing = overlay(request).list(waiting(request).caller(), id);
  Bytes reply(size, '\0');
  size_t used = 0;
  for (off_t next = offset; next >= 0 && next < std::ssize(listing); ++next) {
    const size_t needed = Add(request, id, listing[next], next + 1, std::span(reply).subspan(used));
    if (needed > size - used) break;
    used += needed;
  }
  fuse_reply_buf(request, reply.data(), used);
}

void on_releasedir(fuse_req_t request, fuse_ino_t, fuse_file_info* file) {
  const std::unique_ptr<Listing> listing(opened<Listing>(file));
  fuse_reply_err(request, 0);
}

void on_fsyncdir(fuse_req_t request, fuse_ino_t id, int, fuse_file_info*) {
  overlay(request).sync_folder(id);
  fuse_reply_err(request, 0);
}

void on_statfs(fuse_req_t request, fuse_ino_t) {
  const struct statvfs space = overlay(request).space();
  fuse_reply_statfs(request, &space);
}

bool is_complete(const Content& content) {
  const Transfers transfers = content.transfers();
  if (transfers.install_size == 0) return content.release().version.empty();  // not counted yet, or a build
  return transfers.install_present >= transfers.install_size;
}

}  // namespace

Served::Served(const Content& content, const MountOptions& options)
    : patience(options),
      overlay(content, options, patience),
      steps(options.steps_file),
      eager(!options.recording && is_complete(content)) {}

const fuse_lowlevel_ops& operations() {
  static const fuse_lowlevel_ops table{
      .init = on_init,
      .lookup = guarded<on_lookup>,
      .forget = on_forget,
      .getattr = guarded<on_getattr>,
      .setattr = guarded<on_setattr>,
      .readlink = guarded<on_readlink>,
      .mknod = guarded<on_mknod>,
      .mkdir = guarded<on_mkdir>,
      .unlink = guarded<on_remove>,
      .rmdir = guarded<on_remove>,
      .symlink = guarded<on_symlink>,
      .rename = guarded<on_rename>,
      .link = on_link,
      .open = guarded<on_open>,
      .read = guarded<on_read>,
      .write = guarded<on_write>,
      .release = guarded<on_release>,
      .fsync = guarded<on_fsync>,
      .opendir = guarded<on_opendir>,
      .readdir = guarded<on_readdir<add_name>>,
      .releasedir = on_releasedir,
      .fsyncdir = guarded<on_fsyncdir>,
      .statfs = guarded<on_statfs>,
      .create = guarded<on_create>,
      .readdirplus = guarded<on_readdir<add_description>>,
  };
  return table;
}

}  // namespace sprout::vfs
