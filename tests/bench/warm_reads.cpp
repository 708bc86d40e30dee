#include <fcntl.h>
#include <physfs.h>
#include <sprout/sprout.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <iostream>
#include <map>
#include <random>
#include <vector>

// warm_reads BUILD INSTALL STORED_ZIP DEFLATED_ZIP: opens, reads and closes the build's files in a shuffled order, by
// each way in turn. Each line that it prints is a set of files, their count and bytes, a way, and one round's seconds.
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSmallFile = 16'384;
constexpr int kRounds = 5;

struct File {
  std::string path;
  size_t size;
};
// Returns how many bytes it read.
using Read = std::function<size_t(const char* path, char* out, size_t size)>;

size_t read_loose(const char* path, char* out, size_t size) {
  const int file = open(path, O_RDONLY);
  const ssize_t count = read(file, out, size);
  close(file);
  return count;
}

size_t read_zipped(const char* path, char* out, size_t size) {
  PHYSFS_File* file = PHYSFS_openRead(path);
  if (file == nullptr) return 0;
  const PHYSFS_sint64 count = PHYSFS_readBytes(file, out, size);
  PHYSFS_close(file);
  return count;
}

size_t read_installed(sprout_game* game, const char* path, char* out, size_t size) {
  sprout_file* file = nullptr;
  size_t count = 0;
  sprout_open(game, path, nullptr, &file, nullptr);
  sprout_read(file, 0, out, size, nullptr, &count, nullptr);
  sprout_close(file);
  return count;
}

// The first pass warms the caches. Negative if a read failed.
double seconds_for(const std::vector<File>& files, const Read& read, std::vector<char>& buffer) {
  std::chrono::steady_clock::time_point start;
  for (int pass = 0; pass < 2; ++pass) {
    start = std::chrono::steady_clock::now();
    for (const File& file : files) {
      if (read(file.path.c_str(), buffer.data(), file.size) != file.size) return -1;
    }
  }
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

int main(int count, char** words) try {
  sprout_game* game = nullptr;
  if (count != 5 || sprout_attach(words[2], &game, nullptr) != SPROUT_OK || PHYSFS_init(words[0]) == 0) return 2;
  fs::current_path(words[1]);
  std::map<std::string, std::vector<File>> sets;
  std::vector<char> buffer;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(".")) {
    if (entry.is_symlink() || !entry.is_regular_file()) continue;
    const File file{entry.path().lexically_normal(), entry.file_size()};
    buffer.resize(std::max(buffer.size(), file.size));
    sets["all"].push_back(file);
    if (file.size <= kSmallFile) sets["small"].push_back(file);
  }
  for (auto& [set, files] : sets) {
    std::ranges::shuffle(files, std::mt19937(1));
    uint64_t bytes = 0;
    for (const File& file : files) bytes += file.size;
    const std::string label = set + " " + std::to_string(files.size()) + " " + std::to_string(bytes);
    for (int round = 0; round < kRounds; ++round) {
      std::cout << label << " Sprout " << seconds_for(files, std::bind_front(read_installed, game), buffer) << '\n';
      std::cout << label << " loose " << seconds_for(files, read_loose, buffer) << '\n';
      for (const char* zip : {words[3], words[4]}) {
        PHYSFS_mount(zip, nullptr, 0);
        std::cout << label << ' ' << fs::path(zip).stem().string() << ' ' << seconds_for(files, read_zipped, buffer)
                  << '\n';
        PHYSFS_unmount(zip);
      }
    }
  }
  sprout_detach(game);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
