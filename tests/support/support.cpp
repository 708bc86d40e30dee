#include "tests/support/support.hpp"

#include <random>

#include "core/crypto/signing.hpp"
#include "core/files.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::test {

TempFolder::TempFolder() : path_(join(os::absolute(testing::TempDir()), "sprout-" + to_hex(random_bytes(8)))) {
  os::make_folder(path_);
}

TempFolder::~TempFolder() { remove_tree(path_); }

std::string TempFolder::operator/(std::string_view name) const { return join(path_, name); }

std::string TempFolder::write(std::string_view name, ByteView bytes) const {
  std::string path = *this / name;
  make_folders(std::string(parent_of(path)));
  os::remove(path);
  os::File(path, os::Open::create).write_at(0, bytes);
  return path;
}

Bytes noise(size_t size, uint64_t seed) {
  std::mt19937_64 random(seed);
  Bytes bytes;
  while (bytes.size() < size) {
    const uint64_t word = random();
    bytes.append(reinterpret_cast<const char*>(&word), sizeof word);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace sprout::test
