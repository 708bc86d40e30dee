#pragma once

#include <string>

#include "core/os/file.hpp"
#include "core/os/system_windows.hpp"

// The steps that open files and file names share. Paths here are native ones, and failures are left in GetLastError.
namespace sprout::os {

inline constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// Virus scanners and indexers hold each new file for a moment, so `attempt` is repeated, for about two seconds, while
// it fails with a sharing violation.
template <class Attempt>
bool outlast_sharing(const Attempt& attempt) {
  for (DWORD pause_ms = 1; !attempt(); pause_ms *= 2) {
    if (::GetLastError() != ERROR_SHARING_VIOLATION || pause_ms > 1024) return false;
    ::Sleep(pause_ms);
  }
  return true;
}

// Opens a file or folder that exists, hindering nobody.
Handle open_existing(const std::wstring& path, DWORD access, DWORD flags = 0);
bool no_such_path();
bool name_is_taken();
// A symbolic link or a junction. Compressed and cloud files are reparse points too, but no links.
bool is_link(const std::wstring& path);
bool set_read_only(const std::wstring& path, bool read_only);
// Whether the path was read-only, and now is not.
bool lift_read_only(const std::wstring& path);
SECURITY_ATTRIBUTES* security_for(uint32_t mode);
// A link counts as what it leads to. `may_be_link` tells whether is_link() is worth asking, of a handle that was opened
// with FILE_FLAG_OPEN_REPARSE_POINT: each look by name costs about as much as an open.
struct Examined {
  FileInfo info;
  bool may_be_link = false;
};
Examined examine(HANDLE handle, const std::string& path);
// A hidden name in the folder that nothing has.
std::string unused_name(std::string_view folder);
// Makes a file durable, read-only or not.
void sync_path(const std::string& path);

}  // namespace sprout::os
