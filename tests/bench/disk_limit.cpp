#include <cstdio>
#include <random>

#include "core/os/file.hpp"

// disk_limit PATH BYTES: does nothing but write so many bytes from memory into one file, as fast as the disk takes
// them, with a single sync at the end.
int main(int count, char** words) try {
  if (count != 3) return 2;
  const uint64_t size = std::stoull(words[2]);
  sprout::Bytes block(1 << 20, '\0');
  std::minstd_rand random(std::random_device{}());
  for (size_t i = 0; i < block.size(); i += 16) block[i] = static_cast<char>(random());
  const sprout::os::File file(words[1], sprout::os::Open::create);
  for (uint64_t at = 0; at < size; at += block.size()) {
    file.write_at(at, sprout::ByteView(block).substr(0, size - at));
    file.start_sync();
  }
  file.sync();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
