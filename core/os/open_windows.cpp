#include "core/os/open_windows.hpp"

#include <fmt/core.h>

#include <random>

#include "core/path.hpp"

namespace sprout::os {
namespace {

uint64_t combine(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

int64_t unix_nanoseconds(FILETIME time) {
  constexpr uint64_t kTicksBefore1970 = 116'444'736'000'000'000;
  return static_cast<int64_t>((combine(time.dwHighDateTime, time.dwLowDateTime) - kTicksBefore1970) * 100);
}

}  // namespace

Handle open_existing(const std::wstring& path, DWORD access, DWORD flags) {
  return own(::CreateFileW(path.c_str(), access, kShareAll, nullptr, OPEN_EXISTING, flags | FILE_FLAG_BACKUP_SEMANTICS,
                           nullptr));
}

bool no_such_path() {
  const DWORD code = ::GetLastError();
  return code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND || code == ERROR_INVALID_NAME ||
         code == ERROR_DIRECTORY || code == ERROR_DELETE_PENDING || code == ERROR_CANT_RESOLVE_FILENAME;
}

bool name_is_taken() { return ::GetLastError() == ERROR_ALREADY_EXISTS || ::GetLastError() == ERROR_FILE_EXISTS; }

bool is_link(const std::wstring& path) {
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES || (attributes & FILE_ATTRIBUTE_REPARSE_POINT) == 0) return false;
  FILE_ATTRIBUTE_TAG_INFO found{};
  const Handle handle = open_existing(path, FILE_READ_ATTRIBUTES, FILE_FLAG_OPEN_REPARSE_POINT);
  ::GetFileInformationByHandleEx(handle.get(), FileAttributeTagInfo, &found, sizeof found);
  // One of unknown kind is safer not followed.
  return found.ReparseTag == 0 || IsReparseTagNameSurrogate(found.ReparseTag);
}

bool set_read_only(const std::wstring& path, bool read_only) {
  const DWORD old = ::GetFileAttributesW(path.c_str());
  if (old == INVALID_FILE_ATTRIBUTES) return false;
  // On a folder the attribute does not mean that, and only hinders removal.
  const bool set = read_only && (old & FILE_ATTRIBUTE_DIRECTORY) == 0;
  const DWORD wanted = set ? old | FILE_ATTRIBUTE_READONLY : old & ~DWORD{FILE_ATTRIBUTE_READONLY};
  return wanted == old || ::SetFileAttributesW(path.c_str(), wanted);
}

bool lift_read_only(const std::wstring& path) {
  const DWORD old = ::GetFileAttributesW(path.c_str());
  return old != INVALID_FILE_ATTRIBUTES && (old & FILE_ATTRIBUTE_READONLY) != 0 && set_read_only(path, false);
}

SECURITY_ATTRIBUTES* security_for(uint32_t mode) { return (mode & 077) == 0 ? owner_only() : nullptr; }

FileInfo info_of_handle(HANDLE handle, const std::string& path) {
  BY_HANDLE_FILE_INFORMATION status{};
  if (!::GetFileInformationByHandle(handle, &status)) fail_system("examine", path);
  const bool folder = (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const uint32_t file_mode = (status.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0 ? 0444 : 0644;
  return {.kind = folder ? FileKind::folder : FileKind::file,
          .size = combine(status.nFileSizeHigh, status.nFileSizeLow),
          .mode = folder ? 0755 : file_mode,
          .modified = unix_nanoseconds(status.ftLastWriteTime),
          .links = status.nNumberOfLinks,
          .device = status.dwVolumeSerialNumber,
          .id = combine(status.nFileIndexHigh, status.nFileIndexLow)};
}

std::string unused_name(std::string_view folder) {
  std::random_device random;
  return join(folder, fmt::format(".sprout-{:08x}{:08x}", random(), random()));
}

void sync_path(const std::string& path) {
  const std::wstring native = native_path(path);
  // Flushing takes the right to write.
  const bool was_read_only = lift_read_only(native);
  const bool synced = outlast_sharing([&] {
    const Handle file = open_existing(native, GENERIC_WRITE);
    return file && ::FlushFileBuffers(file.get());
  });
  const DWORD code = ::GetLastError();
  if (was_read_only) set_read_only(native, true);
  if (!synced) fail_system("sync", path, code);
}

}  // namespace sprout::os
