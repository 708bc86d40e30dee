#include "core/os/open_windows.hpp"

#include <fmt/core.h>

#include <array>
#include <random>

#include "core/path.hpp"

namespace sprout::os {
namespace {

// FILE_ALL_INFORMATION, as far as it is used.
struct AllInformation {
  FILE_BASIC_INFO basic;
  FILE_STANDARD_INFO standard;
  uint64_t id;
  std::array<uint64_t, 5> rest;  // up to the start of the name
};
constexpr int kAllInformation = 18;
constexpr auto kNameCutOff = static_cast<LONG>(0x80000005);

// By name, as only the driver kit declares them in full.
template <class Function>
Function* in_ntdll(const char* name) {
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(::GetProcAddress(::GetModuleHandleW(L"ntdll.dll"), name)));
}

int64_t unix_nanoseconds(LARGE_INTEGER time) {
  constexpr uint64_t kTicksBefore1970 = 116'444'736'000'000'000;
  return static_cast<int64_t>((static_cast<uint64_t>(time.QuadPart) - kTicksBefore1970) * 100);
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

// GetFileInformationByHandle also asks the volume about itself. Under Wine and Proton that takes several times as long.
Examined examine(HANDLE handle, const std::string& path) {
  static const auto query = in_ntdll<LONG NTAPI(HANDLE, void*, void*, ULONG, int)>("NtQueryInformationFile");
  static const auto error_of = in_ntdll<ULONG NTAPI(LONG)>("RtlNtStatusToDosError");
  AllInformation all{};
  std::array<ULONG_PTR, 2> io_status{};
  const LONG status = query(handle, io_status.data(), &all, sizeof all, kAllInformation);
  if (status < 0 && status != kNameCutOff) fail_system("examine", path, error_of(status));
  const bool folder = (all.basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  const uint32_t file_mode = (all.basic.FileAttributes & FILE_ATTRIBUTE_READONLY) != 0 ? 0444 : 0644;
  const FileInfo info{.kind = folder ? FileKind::folder : FileKind::file,
                      .size = static_cast<uint64_t>(all.standard.EndOfFile.QuadPart),
                      .mode = folder ? 0755 : file_mode,
                      .modified = unix_nanoseconds(all.basic.LastWriteTime),
                      .links = all.standard.NumberOfLinks,
                      .id = all.id};
  // Wine shows a link to a folder only by name.
  return {info, folder || (all.basic.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0};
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
