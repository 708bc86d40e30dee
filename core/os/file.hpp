#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/bytes.hpp"

// The file-system seam: every file operation in Sprout goes through here. Paths are UTF-8 and of any length.
// Failures throw an Error that names the operation and the path.
namespace sprout::os {

enum class FileKind : uint8_t { file = 0, folder = 1, link = 2, other = 3 };

struct FileInfo {
  FileKind kind = FileKind::other;
  uint64_t size = 0;
  uint32_t mode = 0;     // POSIX permission bits; Windows gives 0644, 0444 if read-only, and 0755 for folders
  int64_t modified = 0;  // nanoseconds since 1970
  uint64_t links = 0;    // hard links
  uint64_t id = 0;       // the file's identity on its volume

  bool operator==(const FileInfo&) const = default;
};

enum class Open {
  read,
  edit,            // an existing file, for reading and writing; never through a link
  edit_or_create,  // the same, made if missing
  create,          // a new file; fails if the name is taken
  append,          // made if missing; each append() lands whole at the end, whichever process calls it
};

enum class Lock { shared, exclusive };

// An open file. While it is open, others may read, write, rename and remove it. Reads and writes are thread-safe.
class File {
 public:
  File(const std::string& path, Open how, uint32_t mode = 0644);
  static std::optional<File> open_if_exists(const std::string& path, Open how = Open::read);
  // A file with no name, gone when closed.
  static File temporary(const std::string& folder);
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Fills `out` unless the file ends first; returns the count.
  size_t read_at(uint64_t offset, std::span<char> out) const;
  void write_at(uint64_t offset, ByteView bytes) const;
  void append(ByteView bytes) const;
  void resize(uint64_t size) const;
  // A hint that these bytes will be written: finding their room at once is quicker, and keeps it in one piece. The size
  // stays, but the room is taken.
  void reserve(uint64_t offset, uint64_t size) const;
  // Makes the contents durable.
  void sync() const;
  // Starts writing to the disk, so that a later sync is short.
  void start_sync() const;
  FileInfo info() const;
  // Advisory locks between open files, in one process or several, that never hinder reads or writes.
  // They end when the file is closed or its process dies.
  bool try_lock(Lock kind) const;
  void lock(Lock kind) const;
  // Shared locks of the same sort, as many as there are numbers. An open file takes each at most once.
  void share_slot(uint32_t slot) const;
  void release_slot(uint32_t slot) const noexcept;
  // By another open file.
  bool is_slot_shared(uint32_t slot) const;

  const std::string& path() const { return path_; }
  intptr_t native() const { return handle_; }

 private:
  File(intptr_t handle, std::string path) : handle_(handle), path_(std::move(path)) {}

  intptr_t handle_ = -1;
  std::string path_;
};

// Links are not followed, unless by `info_of_target`. Empty when there is no such path.
std::optional<FileInfo> info(const std::string& path);
std::optional<FileInfo> info_of_target(const std::string& path);
// The names in a folder, in no order; none if it does not exist.
std::vector<std::string> list(const std::string& folder);
// Returns false if the name is taken.
bool make_folder(const std::string& path, uint32_t mode = 0755);
// Returns false where the system does not let this user make links, and always on Windows.
bool make_link(const std::string& path, const std::string& target);
std::string read_link(const std::string& path);
// Windows keeps only whether the owner may write.
void set_mode(const std::string& path, uint32_t mode);
// Atomic, replacing the file or link at `to`. On Windows it fails as `busy` if `to` is a running program, or is open
// on a volume other than NTFS. Such a file can still be renamed itself.
void rename(const std::string& from, const std::string& to);
// Atomic; returns false, and changes nothing, if `to` is taken.
bool rename_if_free(const std::string& from, const std::string& to);
// Removes a file or link, read-only or not. A missing one is no error. On Windows a running program is `busy`.
void remove(const std::string& path);
// Returns false if the folder holds something.
bool remove_folder(const std::string& path);
// Makes the folder's names durable.
void sync_folder(const std::string& path);
// Makes these files, all on the volume of `folder`, and their names durable: far faster than syncing each.
void sync_many(const std::string& folder, std::span<const std::string> paths);
// A number that is the same for all folders of one volume. Links are followed.
uint64_t volume_of(const std::string& folder);
uint64_t free_space(const std::string& folder);
// An absolute path with '/' separators, and with links resolved as far as the path exists.
std::string absolute(const std::string& path);

}  // namespace sprout::os
