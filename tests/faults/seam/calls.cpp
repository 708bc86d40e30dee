// The C library's functions, wrapped. Each call is logged under the name that strace gives it.
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "tests/faults/seam/seam.hpp"

// Defines the symbol `name`, whose body may call the C library's as `real`.
// NOLINTBEGIN(bugprone-macro-parentheses): they are types and parameter lists
#define WRAP(result, name, parameters, ...)                                                       \
  extern "C" [[gnu::visibility("default")]] result wrap_##name parameters __asm__(#name);         \
  extern "C" result wrap_##name parameters {                                                      \
    static const auto real = reinterpret_cast<decltype(&wrap_##name)>(::dlsym(RTLD_NEXT, #name)); \
    __VA_ARGS__                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define ALSO_64(name) __asm__(".globl " #name "64\n.set " #name "64, " #name);

namespace seam {
namespace {

constexpr uint32_t kAdds = changes | allocates;
constexpr ssize_t kSmallestGarbled = 2000;  // so that it is in a body

// Makes the call unless the plan fails it, and `then` records what it did. Failure is -1.
template <class Make, class Then>
auto pass(const char* name, uint32_t traits, const std::string& path, const Make& make, const Then& then) {
  if (path.empty()) return make();
  const Call call(name, traits, path);
  const decltype(make()) result = call.fails() ? -1 : make();
  if (result >= 0) then();
  return result;
}

template <class Make>
auto look(const char* name, const std::string& path, const Make& make) {
  return pass(name, reads, path, make, [] {});
}

bool refused(const char* name, const std::string& path) { return !path.empty() && Call(name, reads, path).fails(); }

// A disk's image is written out as new files, which must pass for the same ones.
template <class Make>
int examine(const std::string& path, struct stat* status, const Make& make) {
  return pass("newfstatat", reads, path, make, [&] { status->st_ino = S_ISREG(status->st_mode) ? 1 : status->st_ino; });
}

template <class Make>
ssize_t write_part(const char* name, int fd, const char* bytes, size_t size, off_t offset, const Make& make) {
  const std::string path = watched(fd);
  if (path.empty()) return make(size);
  const Call call(name, kAdds | writes, path);
  const ssize_t count = call.fails() ? -1 : make(call.harm() == Harm::short_write ? (size + 1) / 2 : size);
  if (count <= 0) return count;
  const off_t start = offset >= 0 ? offset : ::lseek(fd, 0, SEEK_CUR) - count;
  record(Op::write, fd, static_cast<uint64_t>(start), {bytes, static_cast<size_t>(count)});
  return count;
}

template <class Make>
int sync_as(const char* name, Op op, int fd, const Make& make) {
  const std::string path = watched(fd);
  if (path.empty()) return make();
  const uint64_t began = begin_sync();
  const Call call(name, kAdds | syncs, path);
  record(call.fails() ? Op::failed_sync : op, fd, began, op == Op::sync_all ? "all" : "");
  return call.fails() ? -1 : make();
}

std::string watched_at(int folder, const char* name) {
  if (folder == AT_FDCWD || *name == '/') return watched(name);
  const std::string above = watched(folder);
  return above.empty() ? "" : above + '/' + name;
}

template <class Make>
int open_at(int folder, const char* name, int flags, const Make& make) {
  // O_PATH is for what may fail unnoticed, such as looking for sproutd's socket any number of times.
  const std::string path = (flags & O_PATH) != 0 ? "" : watched_at(folder, name);
  struct statx status {};
  const bool creates = !path.empty() && (flags & O_CREAT) != 0 && ::statx(folder, name, 0, 0, &status) != 0;
  return pass("openat", creates ? kAdds : uint32_t{reads}, path, make, [&] {
    if (creates) record(Op::create, path);
  });
}

}  // namespace

WRAP(int, open, (const char* name, int flags, mode_t mode),
     { return open_at(AT_FDCWD, name, flags, [&] { return real(name, flags, mode); }); })
ALSO_64(open)
WRAP(int, openat, (int folder, const char* name, int flags, mode_t mode),
     { return open_at(folder, name, flags, [&] { return real(folder, name, flags, mode); }); })
ALSO_64(openat)

WRAP(int, mkostemp, (char* name, int flags), {
  return pass(
      "openat", kAdds, watched(name), [&] { return real(name, flags); }, [&] { record(Op::create, name); });
})

WRAP(int, mkdir, (const char* name, mode_t mode), {
  return pass(
      "mkdir", kAdds, watched(name), [&] { return real(name, mode); }, [&] { record(Op::create, name); });
})

WRAP(int, symlink, (const char* target, const char* name), {
  const auto make = [&] { return real(target, name); };
  return pass("symlink", kAdds, watched(name), make, [&] { record(Op::create, name, target); });
})

WRAP(int, rename, (const char* from, const char* to), {
  return pass(
      "rename", kAdds, watched(from), [&] { return real(from, to); }, [&] { record(Op::rename, from, to); });
})

WRAP(int, renameat2, (int from_folder, const char* from, int to_folder, const char* to, unsigned flags), {
  const auto make = [&] { return real(from_folder, from, to_folder, to, flags); };
  return pass("renameat2", kAdds, watched(from), make, [&] { record(Op::rename, from, to); });
})

WRAP(int, unlink, (const char* name), {
  return pass(
      "unlink", changes, watched(name), [&] { return real(name); }, [&] { record(Op::remove, name); });
})

WRAP(int, rmdir, (const char* name), {
  return pass(
      "rmdir", changes, watched(name), [&] { return real(name); }, [&] { record(Op::remove, name); });
})

WRAP(int, chmod, (const char* name, mode_t mode), {
  return pass(
      "chmod", changes, watched(name), [&] { return real(name, mode); }, [&] { record(Op::mode, name); });
})

WRAP(int, fchmod, (int fd, mode_t mode), {
  return pass(
      "fchmod", changes, watched(fd), [&] { return real(fd, mode); }, [&] { record(Op::mode, fd); });
})

WRAP(int, ftruncate, (int fd, off_t size), {
  const auto make = [&] { return real(fd, size); };
  return pass("ftruncate", changes, watched(fd), make, [&] { record(Op::resize, fd, static_cast<uint64_t>(size)); });
})
ALSO_64(ftruncate)

WRAP(ssize_t, pwrite, (int fd, const char* bytes, size_t size, off_t offset), {
  return write_part("pwrite64", fd, bytes, size, offset, [&](size_t part) { return real(fd, bytes, part, offset); });
})
ALSO_64(pwrite)

WRAP(ssize_t, write, (int fd, const char* bytes, size_t size),
     { return write_part("write", fd, bytes, size, -1, [&](size_t part) { return real(fd, bytes, part); }); })

WRAP(int, fsync, (int fd), { return sync_as("fsync", Op::sync, fd, [&] { return real(fd); }); })
WRAP(int, fdatasync, (int fd), { return sync_as("fdatasync", Op::sync, fd, [&] { return real(fd); }); })
WRAP(int, syncfs, (int fd), { return sync_as("syncfs", Op::sync_all, fd, [&] { return real(fd); }); })

WRAP(int, posix_fadvise, (int fd, off_t offset, off_t size, int advice), {
  if (const std::string path = watched(fd); !path.empty() && advice == POSIX_FADV_DONTNEED) {
    const Call call("fadvise64", 0, path);
    record(Op::evict, fd);
    uncache(fd, path);
  }
  return real(fd, offset, size, advice);
})

WRAP(void*, mmap, (void* address, size_t size, int access, int flags, int fd, off_t offset), {
  const std::string path = fd < 0 ? "" : watched(fd);
  if (path.empty()) return real(address, size, access, flags, fd, offset);
  const Call call("mmap", reads, path);
  void* pages = call.fails() ? MAP_FAILED : real(address, size, access, flags, fd, offset);
  if (pages == MAP_FAILED) return pages;
  record(Op::map, fd);
  if ((access & PROT_WRITE) != 0) watch_mapping(fd, static_cast<char*>(pages), size, static_cast<uint64_t>(offset));
  return pages;
})
ALSO_64(mmap)

WRAP(int, munmap, (void* pages, size_t size), {
  if (is_watched_mapping(pages)) {
    const Call call("", 0, "");
    forget_mapping(pages);
  }
  return real(pages, size);
})

// It is not taken to make anything durable, as on Windows it does not.
WRAP(int, msync, (void* pages, size_t size, int flags), {
  const auto make = [&] { return real(pages, size, flags); };
  return pass("msync", changes, is_watched_mapping(pages) ? "a mapped file" : "", make, [] {});
})

WRAP(ssize_t, pread, (int fd, void* out, size_t size, off_t offset),
     { return look("pread64", watched(fd), [&] { return real(fd, out, size, offset); }); })
ALSO_64(pread)

WRAP(int, stat, (const char* name, struct stat* out),
     { return examine(watched(name), out, [&] { return real(name, out); }); })
ALSO_64(stat)
WRAP(int, lstat, (const char* name, struct stat* out),
     { return examine(watched(name), out, [&] { return real(name, out); }); })
ALSO_64(lstat)
WRAP(int, fstat, (int fd, struct stat* out), { return examine(watched(fd), out, [&] { return real(fd, out); }); })
ALSO_64(fstat)
WRAP(int, fstatat, (int folder, const char* name, struct stat* out, int flags),
     { return examine(watched_at(folder, name), out, [&] { return real(folder, name, out, flags); }); })

WRAP(int, statvfs, (const char* name, struct statvfs* out),
     { return look("statfs", watched(name), [&] { return real(name, out); }); })
WRAP(int, access, (const char* name, int how),
     { return look("access", watched(name), [&] { return real(name, how); }); })
WRAP(ssize_t, readlink, (const char* name, char* out, size_t size),
     { return look("readlink", watched(name), [&] { return real(name, out, size); }); })

WRAP(DIR*, opendir, (const char* name), { return refused("openat", watched(name)) ? nullptr : real(name); })
// Only the first of a listing counts, as the C library has the rest in memory.
WRAP(dirent*, readdir, (DIR * folder),
     { return ::telldir(folder) == 0 && refused("getdents64", watched(::dirfd(folder))) ? nullptr : real(folder); })

// These may wait for another process, so they are not made within a Call.
WRAP(int, flock, (int fd, int operation), { return refused("flock", watched(fd)) ? -1 : real(fd, operation); })
WRAP(int, fcntl, (int fd, int command, void* argument),
     { return command == F_SETLK && refused("fcntl", watched(fd)) ? -1 : real(fd, command, argument); })
ALSO_64(fcntl)

WRAP(ssize_t, recv, (int fd, char* out, size_t size, int flags), {
  const ssize_t count = real(fd, out, size, flags);
  if (count < kSmallestGarbled) return count;
  const Call call("", receives, "");
  record(Op::receive, fd, static_cast<uint64_t>(count));
  if (call.harm() == Harm::garble) out[count - 1] = static_cast<char>(~out[count - 1]);
  return count;
})

}  // namespace seam
