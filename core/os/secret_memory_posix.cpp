// The memory is a memfd, named by its maker's descriptor under /proc. Unlike an inherited descriptor, that still works
// when a wrapper between the two closes those that it does not know.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "core/os/errno_posix.hpp"
#include "core/os/mapping.hpp"
#include "core/os/secret_memory.hpp"

namespace sprout::os {
namespace {

constexpr int kSeals = F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL;

struct Memory {
  explicit Memory(int opened) : descriptor(opened) {}
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory() { ::close(descriptor); }

  char* map(size_t size) {
    char* data = mapping.emplace(descriptor, size, Access::write).data();
    ::mlock(data, size);
    ::madvise(data, size, MADV_DONTDUMP);
    return data;
  }

  int descriptor;
  std::optional<Mapping> mapping;
};

// With the inode, since the process and descriptor numbers may be another's once the maker has ended.
std::string name_for(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? fmt::format("{}:{}:{}", path, status.st_dev, status.st_ino) : "";
}

}  // namespace

void wipe(std::span<char> bytes) { ::explicit_bzero(bytes.data(), bytes.size()); }

SecretMemory::SecretMemory(size_t size) : size_(size) {
  const auto memory = std::make_shared<Memory>(::memfd_create("sprout-secret", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  const int descriptor = memory->descriptor;
  if (descriptor < 0 || ::fchmod(descriptor, 0600) != 0 || ::ftruncate(descriptor, static_cast<off_t>(size)) != 0 ||
      ::fcntl(descriptor, F_ADD_SEALS, kSeals) != 0) {
    fail_errno("create", "shared memory");
  }
  data_.reset(memory->map(size), [memory, size](char* data) { wipe({data, size}); });
  name_ = name_for(fmt::format("/proc/{}/fd/{}", ::getpid(), descriptor));
  if (name_.empty()) fail_errno("name shared memory under", "/proc");
}

std::optional<SecretMemory> SecretMemory::open(const std::string& name, size_t size) {
  const std::string path = name.substr(0, name.find(':'));
  if (name.empty() || name_for(path) != name) return std::nullopt;
  const auto memory = std::make_shared<Memory>(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  const int seals = ::fcntl(memory->descriptor, F_GET_SEALS);
  if (seals < 0 || (seals & kSeals) != kSeals || ::lseek(memory->descriptor, 0, SEEK_END) < static_cast<off_t>(size)) {
    return std::nullopt;
  }
  return SecretMemory({memory, memory->map(size)}, size);
}

}  // namespace sprout::os
