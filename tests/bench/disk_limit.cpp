#include <cstdio>
#include <future>
#include <random>

#include "core/os/file.hpp"

// disk_limit PATH once|often BYTES: does nothing but write so many bytes from memory into one file, as fast as the disk
// takes them. It syncs once at the end, or so often that no more than 4 MB are ever unsynced.
int main(int count, char** words) try {
  if (count != 4) return 2;
  const bool often = std::string_view(words[2]) == "often";
  const uint64_t size = std::stoull(words[3]);
  sprout::Bytes block(size_t{244} * 4096, '\0');  // whole pages, within 1 MB
  std::minstd_rand random(std::random_device{}());
  for (size_t i = 0; i < block.size(); i += 16) block[i] = static_cast<char>(random());
  const sprout::os::File file(words[1], sprout::os::Open::create);
  std::future<void> syncing;
  for (uint64_t at = 0; at < size; at += block.size()) {
    file.write_at(at, sprout::ByteView(block).substr(0, size - at));
    if (!often) file.start_sync();
    if (!often || at / block.size() % 2 == 0) continue;
    if (syncing.valid()) syncing.get();
    syncing = std::async(std::launch::async, [&] { file.sync(); });
  }
  if (syncing.valid()) syncing.get();
  file.sync();
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
