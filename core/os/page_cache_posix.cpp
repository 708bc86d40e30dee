#include <fcntl.h>
#include <unistd.h>

#include "core/os/page_cache.hpp"

namespace sprout::os {

void forget_cached(const File& file, Range range) {
  const uint64_t size = range.end == kWholeFile.end ? 0 : range.size();
  ::posix_fadvise(static_cast<int>(file.native()), static_cast<off_t>(range.begin), static_cast<off_t>(size),
                  POSIX_FADV_DONTNEED);
}

void forget_cached(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (descriptor < 0) return;
  ::posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
  ::close(descriptor);
}

uint64_t memory_size() { return static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES)) * ::sysconf(_SC_PAGESIZE); }

}  // namespace sprout::os
