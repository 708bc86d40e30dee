#include "core/files.hpp"

#include "core/draft_name.hpp"
#include "core/error.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout {
namespace {

Bytes read_whole(const os::File& file, uint64_t limit) {
  const uint64_t size = file.info().size;
  if (size > limit) fail(Fault::invalid, "{} is larger than the limit of {}", file.path(), format_size(limit));
  Bytes bytes(static_cast<size_t>(size), '\0');
  bytes.resize(file.read_at(0, bytes));
  return bytes;
}

enum class IfTaken { replace, leave };

bool write_then_move(const std::string& path, const std::function<void(const AppendBytes&)>& write, uint32_t mode,
                     Umask umask, IfTaken if_taken) {
  const std::string folder(parent_of(path));
  const std::string draft = join(folder, draft_name());
  try {
    {
      const os::File file(draft, os::Open::create, mode);
      uint64_t size = 0;
      write([&](ByteView bytes) { file.write_at(std::exchange(size, size + bytes.size()), bytes); });
      if (umask == Umask::ignore) os::set_mode(draft, mode);
      file.sync();
    }
    if (if_taken == IfTaken::replace) os::rename(draft, path);
    const bool moved = if_taken == IfTaken::replace || os::rename_if_free(draft, path);
    if (!moved) os::remove(draft);
    os::sync_folder(folder);
    return moved;
  } catch (const Error& error) {
    os::remove(draft);
    fail(error.fault(), "cannot save {}: {}", path, error.what());
  }
}

}  // namespace

Bytes read_file(const std::string& path, uint64_t limit) { return read_whole(os::File(path, os::Open::read), limit); }

std::optional<Bytes> read_file_if_exists(const std::string& path, uint64_t limit) {
  const auto file = os::File::open_if_exists(path);
  return file ? std::optional(read_whole(*file, limit)) : std::nullopt;
}

void replace_file(const std::string& path, ByteView bytes, uint32_t mode, Umask umask) {
  write_then_move(
      path, [&](const AppendBytes& append) { append(bytes); }, mode, umask, IfTaken::replace);
}

void replace_file_in_parts(const std::string& path, const std::function<void(const AppendBytes&)>& write) {
  write_then_move(path, write, 0644, Umask::apply, IfTaken::replace);
}

bool create_file(const std::string& path, ByteView bytes, uint32_t mode, Umask umask) {
  return write_then_move(
      path, [&](const AppendBytes& append) { append(bytes); }, mode, umask, IfTaken::leave);
}

void make_folders(const std::string& path) {
  if (path.empty()) return;
  if (const auto found = os::info_of_target(path)) {
    if (found->kind != os::FileKind::folder) fail(Fault::invalid, "{} is not a folder", path);
    return;
  }
  const std::string parent(parent_of(path));
  make_folders(parent);
  os::make_folder(path);
  os::sync_folder(parent);
}

void remove_tree(const std::string& path) {
  const auto found = os::info(path);
  if (!found) return;
  if (found->kind != os::FileKind::folder) return os::remove(path);
  for (const std::string& name : os::list(path)) remove_tree(join(path, name));
  os::remove_folder(path);
}

}  // namespace sprout
