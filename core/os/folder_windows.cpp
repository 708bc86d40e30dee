// The half of file.hpp that works on names.
#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <set>

#include "core/error.hpp"
#include "core/os/open_windows.hpp"
#include "core/os/path_syntax.hpp"
#include "core/os/replace.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"

// After windows.h, which it needs.
#include <winioctl.h>

namespace sprout::os {
namespace {

// FileDispositionInfoEx and FileRenameInfoEx, which MinGW's headers hide.
constexpr auto kDispositionEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(21);
constexpr auto kRenameEx = static_cast<FILE_INFO_BY_HANDLE_CLASS>(22);

std::optional<Examined> examine_at(const std::string& path, const std::wstring& native, DWORD flags) {
  if (const Handle handle = open_existing(native, FILE_READ_ATTRIBUTES, flags)) return examine(handle.get(), path);
  if (no_such_path()) return std::nullopt;
  fail_system("examine", path);
}

bool is_folder(const std::wstring& path) {
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

// Far quicker than info(), as it opens nothing. What cannot be examined counts as a file, whose use then fails.
std::optional<FileKind> kind_of(const std::wstring& path) {
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return no_such_path() ? std::nullopt : std::optional(FileKind::file);
  if ((attributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 && is_link(path)) return FileKind::link;
  return (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? FileKind::folder : FileKind::file;
}

// False for a folder, and for a file that is missing, read-only or held.
bool flush_ordinary_file(const std::string& path, const std::wstring& native) {
  const Handle file = own(::CreateFileW(native.c_str(), GENERIC_WRITE, kShareAll, nullptr, OPEN_EXISTING,
                                        FILE_FLAG_OPEN_REPARSE_POINT, nullptr));
  if (file && !::FlushFileBuffers(file.get())) fail_system("sync", path);
  return file != nullptr;
}

// Windows says "access denied" both of a file in use and of one that this user may not touch. This tells them apart.
void explain_denial(const std::wstring& path) {
  if (::GetLastError() != ERROR_ACCESS_DENIED) return;
  const bool in_use = open_existing(path, DELETE, FILE_FLAG_OPEN_REPARSE_POINT) != nullptr ||
                      ::GetLastError() == ERROR_SHARING_VIOLATION;
  ::SetLastError(in_use ? ERROR_SHARING_VIOLATION : ERROR_ACCESS_DENIED);
}

// Replaces a file that others hold open. Only NTFS can.
bool replace_open_file(const std::wstring& from, const std::wstring& to) {
  const Handle source = open_existing(from, DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
  const size_t name_size = to.size() * sizeof(wchar_t);
  std::vector<char> request(sizeof(FILE_RENAME_INFO) + name_size);
  auto* header = reinterpret_cast<FILE_RENAME_INFO*>(request.data());
  header->Flags = FILE_RENAME_FLAG_REPLACE_IF_EXISTS | FILE_RENAME_FLAG_POSIX_SEMANTICS;
  header->FileNameLength = static_cast<DWORD>(name_size);
  std::memcpy(request.data() + offsetof(FILE_RENAME_INFO, FileName), to.data(), name_size);
  return source && ::SetFileInformationByHandle(source.get(), kRenameEx, header, static_cast<DWORD>(request.size()));
}

bool replace(const std::wstring& from, const std::wstring& to) {
  // Writing through is the only promise that Windows makes of a move's durability.
  const auto move = [&] {
    return ::MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH) != FALSE;
  };
  if (move()) return true;
  if (::GetLastError() != ERROR_ACCESS_DENIED) return false;
  if (is_folder(to)) return is_link(to) && ::RemoveDirectoryW(to.c_str()) && move();
  const bool was_read_only = lift_read_only(to);
  if (move() || replace_open_file(from, to)) return true;
  if (was_read_only) set_read_only(to, true);
  ::SetLastError(ERROR_ACCESS_DENIED);
  // A folder cannot move while a file in it is open.
  explain_denial(is_folder(from) ? from : to);
  return false;
}

// Elsewhere than on NTFS a file keeps its name until its last reader closes it, so it is moved aside first.
bool remove_when_closed(const std::wstring& path, const std::wstring& aside) {
  const bool running =
      !open_existing(path, GENERIC_WRITE, FILE_FLAG_OPEN_REPARSE_POINT) && ::GetLastError() == ERROR_SHARING_VIOLATION;
  if (running || !::MoveFileExW(path.c_str(), aside.c_str(), 0)) return false;
  // Unlike DeleteFile, this also takes a file that is mapped.
  if (open_existing(aside, DELETE, FILE_FLAG_OPEN_REPARSE_POINT | FILE_FLAG_DELETE_ON_CLOSE)) return true;
  ::MoveFileExW(aside.c_str(), path.c_str(), 0);
  ::SetLastError(ERROR_SHARING_VIOLATION);
  return false;
}

bool remove_file(const std::string& path, const std::wstring& native) {
  {
    const Handle file = open_existing(native, DELETE, FILE_FLAG_OPEN_REPARSE_POINT);
    if (!file) return no_such_path();
    FILE_DISPOSITION_INFO_EX at_once{FILE_DISPOSITION_FLAG_DELETE | FILE_DISPOSITION_FLAG_POSIX_SEMANTICS};
    if (::SetFileInformationByHandle(file.get(), kDispositionEx, &at_once, sizeof at_once)) return true;
  }
  return remove_when_closed(native, native_path(unused_name(parent_of(path))));
}

// The start of REPARSE_DATA_BUFFER, which only the driver kit declares.
struct ReparseHeader {
  uint32_t tag;
  uint16_t size, reserved, target_offset, target_size, label_offset, label_size;
};

}  // namespace

std::optional<FileInfo> info(const std::string& path) {
  const std::wstring native = native_path(path);
  std::optional<Examined> found = examine_at(path, native, FILE_FLAG_OPEN_REPARSE_POINT);
  if (found && found->may_be_link && is_link(native)) found->info.kind = FileKind::link;
  return found ? std::optional(found->info) : std::nullopt;
}

std::optional<FileInfo> info_of_target(const std::string& path) {
  const std::optional<Examined> found = examine_at(path, native_path(path), 0);
  return found ? std::optional(found->info) : std::nullopt;
}

std::vector<std::string> list(const std::string& folder) {
  std::wstring pattern = native_path(folder);
  if (pattern.empty()) return {};
  pattern += pattern.ends_with(L'\\') ? L"*" : L"\\*";
  WIN32_FIND_DATAW entry{};
  HANDLE first = ::FindFirstFileExW(pattern.c_str(), FindExInfoBasic, &entry, FindExSearchNameMatch, nullptr,
                                    FIND_FIRST_EX_LARGE_FETCH);
  if (first == INVALID_HANDLE_VALUE && no_such_path()) return {};
  if (first == INVALID_HANDLE_VALUE) fail_system("list", folder);
  const std::unique_ptr<void, decltype(&::FindClose)> search(first, &::FindClose);
  std::vector<std::string> names;
  do {
    const std::wstring_view name = entry.cFileName;
    if (name != L"." && name != L"..") names.push_back(narrow(name));
  } while (::FindNextFileW(search.get(), &entry));
  if (::GetLastError() != ERROR_NO_MORE_FILES) fail_system("list", folder);
  return names;
}

bool make_folder(const std::string& path, uint32_t mode) {
  if (::CreateDirectoryW(native_path(path).c_str(), security_for(mode))) return true;
  if (name_is_taken()) return false;
  fail_system("create the folder", path);
}

// Links take a privilege that players lack, and an install should not depend on who made it.
bool make_link(const std::string& /*path*/, const std::string& /*target*/) { return false; }

std::string read_link(const std::string& path) {
  const Handle link = open_existing(native_path(path), FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
  std::wstring data(MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t), L'\0');
  DWORD size = 0;
  if (!link || !::DeviceIoControl(link.get(), FSCTL_GET_REPARSE_POINT, nullptr, 0, data.data(),
                                  MAXIMUM_REPARSE_DATA_BUFFER_SIZE, &size, nullptr)) {
    fail_system("read the link", path);
  }
  ReparseHeader header{};
  std::memcpy(&header, data.data(), sizeof header);
  if (header.tag != IO_REPARSE_TAG_SYMLINK && header.tag != IO_REPARSE_TAG_MOUNT_POINT) {
    fail_system("read the link", path, ERROR_REPARSE_TAG_INVALID);
  }
  const size_t names = sizeof header + (header.tag == IO_REPARSE_TAG_SYMLINK ? sizeof(uint32_t) : 0);
  std::wstring target =
      data.substr((names + header.target_offset) / sizeof(wchar_t), header.target_size / sizeof(wchar_t));
  if (target.starts_with(LR"(\??\)")) target[1] = L'\\';
  return portable_path(target);
}

void set_mode(const std::string& path, uint32_t mode) {
  if (!set_read_only(native_path(path), (mode & 0200) == 0)) fail_system("set the mode of", path);
}

void rename(const std::string& from, const std::string& to) {
  if (!outlast_sharing([&] { return replace(native_path(from), native_path(to)); })) fail_system("move a file to", to);
}

void replace_among_many(const std::string& from, const std::string& to) { rename(from, to); }

bool rename_if_free(const std::string& from, const std::string& to) {
  const std::wstring source = native_path(from);
  const bool moved = outlast_sharing([&] {
    if (::MoveFileExW(source.c_str(), native_path(to).c_str(), 0)) return true;
    if (::GetLastError() == ERROR_ACCESS_DENIED && is_folder(source)) explain_denial(source);
    return false;
  });
  if (!moved && !name_is_taken()) fail_system("move a file to", to);
  return moved;
}

void remove(const std::string& path) {
  const std::wstring native = native_path(path);
  if (is_folder(native)) {
    if (!is_link(native)) fail(Fault::io, "cannot remove {}: it is a folder", path);
    if (!::RemoveDirectoryW(native.c_str())) fail_system("remove", path);
    return;
  }
  lift_read_only(native);
  if (!outlast_sharing([&] { return remove_file(path, native); })) fail_system("remove", path);
}

bool remove_folder(const std::string& path) {
  const std::wstring native = native_path(path);
  lift_read_only(native);
  if (outlast_sharing([&] { return ::RemoveDirectoryW(native.c_str()) != FALSE; })) return true;
  const DWORD code = ::GetLastError();
  if (code == ERROR_DIR_NOT_EMPTY) return false;
  if (code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND) return true;
  fail_system("remove the folder", path, code);
}

void sync_folder(const std::string& path) {
  // Not every file system can flush a folder, and a user may add to one that they may not open for writing.
  const Handle folder = open_existing(native_path(path.empty() ? "." : path), GENERIC_WRITE);
  if (!folder && no_such_path()) fail_system("sync", path);
  if (!folder || ::FlushFileBuffers(folder.get())) return;
  constexpr std::array<DWORD, 5> kDiskFailures = {ERROR_DISK_FULL, ERROR_IO_DEVICE, ERROR_CRC, ERROR_WRITE_FAULT,
                                                  ERROR_NOT_READY};
  if (const DWORD code = ::GetLastError(); std::ranges::count(kDiskFailures, code) > 0) fail_system("sync", path, code);
}

// Only an administrator may flush a whole volume.
void sync_many(const std::string& /*folder*/, std::span<const std::string> paths) {
  constexpr size_t kFlushesAtOnce = 8;  // each mostly waits for the disk
  std::set<std::string_view> folders;
  std::mutex mutex;
  const auto flush = [&](size_t i) {
    const std::wstring native = native_path(paths[i]);
    const std::optional<FileKind> left = flush_ordinary_file(paths[i], native) ? std::nullopt : kind_of(native);
    if (left == FileKind::file) sync_path(paths[i]);
    const std::lock_guard lock(mutex);
    if (left == FileKind::folder) folders.insert(paths[i]);
    folders.insert(parent_of(paths[i]));
  };
  const auto threads_for = [&](size_t count) { return std::min(kFlushesAtOnce, 1 + count / 4); };
  parallel_for(paths.size(), flush, threads_for(paths.size()));
  const std::vector<std::string> above(folders.begin(), folders.end());
  parallel_for(
      above.size(), [&](size_t i) { sync_folder(above[i]); }, threads_for(above.size()));
}

uint64_t volume_of(const std::string& folder) {
  const Handle handle = open_existing(native_path(folder), FILE_READ_ATTRIBUTES);
  BY_HANDLE_FILE_INFORMATION status{};
  if (!handle || !::GetFileInformationByHandle(handle.get(), &status)) fail_system("examine", folder);
  return status.dwVolumeSerialNumber;
}

uint64_t free_space(const std::string& folder) {
  ULARGE_INTEGER available{};
  if (!::GetDiskFreeSpaceExW(native_path(join(folder, ".") + "/").c_str(), &available, nullptr, nullptr)) {
    fail_system("measure the free space in", folder);
  }
  return available.QuadPart;
}

std::string absolute(const std::string& path) {
  std::string full = portable_path(native_path(path));
  if (root_size(full) == 0) fail_system("use the path", fmt::format("'{}'", path), ERROR_INVALID_NAME);
  if (full.size() > root_size(full) && full.back() == '/') full.pop_back();
  for (std::string_view part = full; !part.empty(); part = parent_of(part)) {
    const Handle handle = open_existing(native_path(std::string(part)), FILE_READ_ATTRIBUTES);
    if (!handle) continue;
    const std::string real = portable_path(
        fetch_text([&](wchar_t* out, DWORD size) { return ::GetFinalPathNameByHandleW(handle.get(), out, size, 0); }));
    // Some virtual drives cannot say.
    if (real.empty()) break;
    const std::string_view rest = std::string_view(full).substr(part.size());
    return join(real, rest.substr(rest.starts_with('/') ? 1 : 0));
  }
  return full;
}

}  // namespace sprout::os
