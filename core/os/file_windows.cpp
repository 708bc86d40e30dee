#include <algorithm>

#include "core/os/open_windows.hpp"

namespace sprout::os {
namespace {

constexpr uint64_t kEndOfFile = ~uint64_t{0};
// Windows' locks bar others from the bytes that they cover, so they cover one that no file reaches.
constexpr uint64_t kLockedByte = uint64_t{1} << 62;
constexpr size_t kMaxTransfer = 1 << 24;

// NOLINTNEXTLINE(performance-no-int-to-ptr): a handle is a number
HANDLE handle_of(const File& file) { return reinterpret_cast<HANDLE>(file.native()); }

OVERLAPPED at(uint64_t offset) {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32);
  return place;
}

DWORD transfer_size(size_t wanted) { return static_cast<DWORD>(std::min(wanted, kMaxTransfer)); }

// -1 on failure.
intptr_t open_path(const std::string& path, Open how, uint32_t mode, DWORD flags = 0) {
  // Most such files are new, and need no look for a link.
  if (how == Open::edit_or_create) {
    if (const intptr_t made = open_path(path, Open::create, mode, flags); made != -1) return made;
  }
  const std::wstring native = native_path(path);
  if ((how == Open::edit || how == Open::edit_or_create) && is_link(native)) {
    ::SetLastError(ERROR_CANT_RESOLVE_FILENAME);
    return -1;
  }
  DWORD disposition = OPEN_EXISTING;
  if (how == Open::edit_or_create || how == Open::append) disposition = OPEN_ALWAYS;
  if (how == Open::create) disposition = CREATE_NEW;
  // Else a dangling link would count as a free name.
  if (how == Open::create) flags |= FILE_FLAG_OPEN_REPARSE_POINT;
  if (how == Open::read) flags |= FILE_FLAG_BACKUP_SEMANTICS;
  if ((mode & 0200) == 0) flags |= FILE_ATTRIBUTE_READONLY;
  const DWORD access = how == Open::read ? GENERIC_READ : GENERIC_READ | GENERIC_WRITE;
  HANDLE handle = INVALID_HANDLE_VALUE;
  outlast_sharing([&] {
    handle = ::CreateFileW(native.c_str(), access, kShareAll, security_for(mode), disposition, flags, nullptr);
    return handle != INVALID_HANDLE_VALUE;
  });
  return reinterpret_cast<intptr_t>(handle);
}

bool take_lock(const File& file, Lock kind, DWORD flags) {
  OVERLAPPED place = at(kLockedByte);
  // A new lock takes the place of the one held, rather than waiting for it.
  ::UnlockFileEx(handle_of(file), 0, 1, 0, &place);
  if (kind == Lock::exclusive) flags |= LOCKFILE_EXCLUSIVE_LOCK;
  if (::LockFileEx(handle_of(file), flags, 0, 1, 0, &place)) return true;
  if (::GetLastError() == ERROR_LOCK_VIOLATION) return false;
  fail_system("lock", file.path());
}

}  // namespace

File::File(const std::string& path, Open how, uint32_t mode) : path_(path) {
  handle_ = open_path(path, how, mode);
  if (handle_ == -1) fail_system(how == Open::create ? "create" : "open", path);
}

std::optional<File> File::open_if_exists(const std::string& path, Open how) {
  const intptr_t handle = open_path(path, how, 0644);
  if (handle != -1) return File(handle, path);
  if (no_such_path()) return std::nullopt;
  fail_system("open", path);
}

File File::temporary(const std::string& folder) {
  const std::string path = unused_name(folder);
  const intptr_t handle = open_path(path, Open::create, 0600, FILE_FLAG_DELETE_ON_CLOSE | FILE_ATTRIBUTE_TEMPORARY);
  if (handle == -1) fail_system("create a file in", folder);
  return {handle, path};
}

File::~File() {
  if (handle_ != -1) ::CloseHandle(handle_of(*this));
}

size_t File::read_at(uint64_t offset, std::span<char> out) const {
  size_t done = 0;
  while (done < out.size()) {
    OVERLAPPED place = at(offset + done);
    DWORD count = 0;
    if (!::ReadFile(handle_of(*this), out.data() + done, transfer_size(out.size() - done), &count, &place) &&
        ::GetLastError() != ERROR_HANDLE_EOF) {
      fail_system("read", path_);
    }
    if (count == 0) break;
    done += count;
  }
  return done;
}

void File::write_at(uint64_t offset, ByteView bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    OVERLAPPED place = at(offset == kEndOfFile ? offset : offset + done);
    DWORD count = 0;
    if (!::WriteFile(handle_of(*this), bytes.data() + done, transfer_size(bytes.size() - done), &count, &place)) {
      fail_system("write", path_);
    }
    done += count;
  }
}

void File::append(ByteView bytes) const { write_at(kEndOfFile, bytes); }

void File::resize(uint64_t size) const {
  FILE_END_OF_FILE_INFO end{};
  end.EndOfFile.QuadPart = static_cast<LONGLONG>(size);
  if (!::SetFileInformationByHandle(handle_of(*this), FileEndOfFileInfo, &end, sizeof end)) {
    fail_system("resize", path_);
  }
}

void File::reserve(uint64_t /*offset*/, uint64_t /*size*/) const {}

void File::sync() const {
  if (::FlushFileBuffers(handle_of(*this))) return;
  if (::GetLastError() != ERROR_ACCESS_DENIED) fail_system("sync", path_);
  sync_path(path_);
}

// Windows starts writing within a second by itself.
void File::start_sync() const {}

FileInfo File::info() const { return examine(handle_of(*this), path_).info; }

bool File::try_lock(Lock kind) const { return take_lock(*this, kind, LOCKFILE_FAIL_IMMEDIATELY); }
void File::lock(Lock kind) const { take_lock(*this, kind, 0); }

void File::share_slot(uint32_t slot) const {
  OVERLAPPED place = at(kLockedByte - 1 - slot);
  if (!::LockFileEx(handle_of(*this), 0, 0, 1, 0, &place)) fail_system("lock", path_);
}

void File::release_slot(uint32_t slot) const noexcept {
  OVERLAPPED place = at(kLockedByte - 1 - slot);
  ::UnlockFileEx(handle_of(*this), 0, 1, 0, &place);
}

bool File::is_slot_shared(uint32_t slot) const {
  OVERLAPPED place = at(kLockedByte - 1 - slot);
  if (!::LockFileEx(handle_of(*this), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &place))
    return ::GetLastError() == ERROR_LOCK_VIOLATION;
  release_slot(slot);
  return false;
}

}  // namespace sprout::os
