#include <boost/interprocess/mapped_region.hpp>
#include <boost/interprocess/windows_shared_memory.hpp>
#include <random>

#include "core/error.hpp"
#include "core/os/secret_memory.hpp"
#include "core/os/system_windows.hpp"

namespace sprout::os {
namespace {

namespace bip = boost::interprocess;

constexpr std::string_view kPrefix = R"(Local\Sprout-secret-)";

struct Memory {
  char* map(size_t size) {
    region = bip::mapped_region(*object, bip::read_write, 0, size);
    ::VirtualLock(region.get_address(), size);
    return static_cast<char*>(region.get_address());
  }

  std::optional<bip::windows_shared_memory> object;
  bip::mapped_region region;
};

}  // namespace

void wipe(std::span<char> bytes) { ::SecureZeroMemory(bytes.data(), bytes.size()); }

SecretMemory::SecretMemory(size_t size) : size_(size) {
  std::random_device random;
  name_ = fmt::format("{}{:08x}{:08x}{:08x}", kPrefix, random(), random(), random());
  try {
    const auto memory = std::make_shared<Memory>();
    memory->object.emplace(bip::create_only, name_.c_str(), bip::read_write, size, bip::permissions(owner_only()));
    data_.reset(memory->map(size), [memory, size](char* data) { wipe({data, size}); });
  } catch (const bip::interprocess_exception& error) {
    fail(Fault::io, "cannot create shared memory: {}", error.what());
  }
}

std::optional<SecretMemory> SecretMemory::open(const std::string& name, size_t size) {
  if (!name.starts_with(kPrefix)) return std::nullopt;
  try {
    const auto memory = std::make_shared<Memory>();
    memory->object.emplace(bip::open_only, name.c_str(), bip::read_write);
    return SecretMemory({memory, memory->map(size)}, size);
  } catch (const bip::interprocess_exception& error) {
    if (error.get_native_error() == ERROR_FILE_NOT_FOUND) return std::nullopt;
    fail(Fault::io, "cannot open the launcher's shared memory: {}", error.what());
  }
}

}  // namespace sprout::os
