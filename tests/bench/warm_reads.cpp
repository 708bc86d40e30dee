#include <dirent.h>
#include <fcntl.h>
#include <sprout/loader.h>
#include <sprout/physfs.h>
#include <sprout/sdl2.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <random>
#include <thread>
#include <vector>

#include "core/install/pinned_release.hpp"
#include "core/install/store_reader.hpp"

// warm_reads BUILD INSTALL STORED_ZIP DEFLATED_ZIP [SET/WAY...]: uses the build's files in a shuffled order, by each
// way in turn. Each line that it prints is a set of files, their count and bytes, a way, and one round's seconds.
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSmallFile = 16'384;
constexpr size_t kPiece = 4096;
constexpr size_t kField = 16;
constexpr int kRounds = 7;

struct File {
  std::string path;
  std::string absent;  // a path beside it
  size_t size = 0;     // of a folder, how many names it holds
  size_t number = 0;
};
using Files = std::span<const File>;
// Returns the sum of the sizes that it found.
using Way = std::function<size_t(Files)>;

sprout_game* game = nullptr;

// Makes a way of use(file, buffer), which returns the size that it found.
template <class Use>
Way each(Use use) {
  return [use](Files files) {
    thread_local std::vector<char> buffer;
    size_t total = 0;
    for (const File& file : files) {
      if (buffer.size() < file.size) buffer.resize(file.size);
      total += use(file, buffer.data());
    }
    return total;
  };
}

Way on_two_threads(const Way& way) {
  return [way](Files files) {
    auto other = std::async(std::launch::async, way, files.first(files.size() / 2));
    return way(files.subspan(files.size() / 2)) + other.get();
  };
}

template <size_t Piece = SIZE_MAX>
size_t read_loose(const File& file, char* out) {
  const int opened = open(file.path.c_str(), O_RDONLY);
  size_t done = 0;
  for (ssize_t count = 1; count > 0 && done < file.size; done += count)
    count = read(opened, out, std::min(Piece, file.size));
  close(opened);
  return done;
}

template <size_t Piece = SIZE_MAX>
size_t read_installed(const File& file, char* out) {
  sprout_file* opened = nullptr;
  sprout_open(game, file.path.c_str(), nullptr, &opened, nullptr);
  size_t done = 0;
  for (size_t count = 1; count > 0 && done < file.size; done += count)
    sprout_read(opened, done, out, std::min(Piece, file.size), nullptr, &count, nullptr);
  sprout_close(opened);
  return done;
}

size_t view_installed(const File& file, char*) {
  sprout_file* opened = nullptr;
  sprout_view view{};
  sprout_open(game, file.path.c_str(), nullptr, &opened, nullptr);
  sprout_view_acquire(opened, 0, file.size, nullptr, &view, nullptr);
  const size_t size = view.size;
  sprout_view_release(&view);
  sprout_close(opened);
  return size;
}

size_t load_installed(Files files) {
  size_t total = 0;
  sprout_loader* loader = nullptr;
  sprout_loader_create(game, &loader, nullptr);
  sprout_load load{};
  load.on_loaded = [](void* sum, sprout_loaded* loaded) { *static_cast<size_t*>(sum) += loaded->view.size; };
  load.user = &total;
  for (const File& file : files) {
    load.path = file.path.c_str();
    sprout_loader_load(loader, &load, nullptr, nullptr);
  }
  while (sprout_loader_pending(loader) > 0) {
    if (sprout_loader_drain(loader, nullptr) == 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  sprout_loader_destroy(loader);
  return total;
}

size_t read_physfs(const File& file, char* out) {
  PHYSFS_File* opened = PHYSFS_openRead(file.path.c_str());
  if (opened == nullptr) return 0;
  const PHYSFS_sint64 count = PHYSFS_readBytes(opened, out, file.size);
  PHYSFS_close(opened);
  return count;
}

size_t read_sdl(SDL_RWops* opened, const File& file, char* out) {
  if (opened == nullptr) return 0;
  const size_t count = SDL_RWread(opened, out, 1, file.size);
  SDL_RWclose(opened);
  return count;
}

size_t size_loose(const std::string& path) {
  struct stat found {};
  return stat(path.c_str(), &found) == 0 ? found.st_size : 0;
}

size_t size_installed(const std::string& path) {
  sprout_info info{};
  return sprout_stat(game, path.c_str(), nullptr, &info, nullptr) == SPROUT_OK ? info.size : 0;
}

size_t list_loose(const File& folder, char*) {
  DIR* opened = opendir(folder.path.c_str());
  size_t names = 0;
  while (readdir(opened) != nullptr) ++names;
  closedir(opened);
  return names - 2;
}

size_t list_installed(const File& folder, char*) {
  size_t names = 0;
  const auto count = [](void* sum, const char*, const sprout_info*) { ++*static_cast<size_t*>(sum); };
  sprout_list(game, folder.path.c_str(), nullptr, count, &names, nullptr);
  return names;
}

// The limit of any reader of the store: the checksum, and zstd or a copy, of records that are already found.
Way bare_records(const std::string& install, Files files) {
  using namespace sprout;
  const InstallPaths paths(install);
  const PinnedRelease pinned(paths, current_release(paths, load_state(paths)).ref.layout);
  static const StoreReader store(paths.store(), SegmentMaps::kForPlay);
  static std::vector<std::vector<StoreReader::Found>> records(files.size());
  const Manifest manifest(pinned.release().manifest, pinned.release().lookup, store.page_loader());
  for (const auto& file : files) {
    for (const ChunkRef& chunk : manifest.chunks(manifest.find(file.path).value()))
      records[file.number].push_back(store.find(chunk.hash).value());
  }
  return each([](const auto& file, char* out) {
    size_t done = 0;
    for (const StoreReader::Found& found : records[file.number]) {
      const size_t size = found.record.header.size;
      if (found.record.is_intact() && decode_chunk(found.record.stored, {out + done, size})) done += size;
    }
    return done;
  });
}

std::map<std::string, std::vector<File>> sets_of_files() {
  std::map<std::string, std::vector<File>> sets;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(".")) {
    const std::string path = entry.path().lexically_normal();
    if (entry.is_symlink()) continue;
    if (entry.is_directory()) {
      sets["folders"].push_back({path, "", list_loose({path}, nullptr)});
      continue;
    }
    const File file{path, path + ".absent", entry.file_size(), sets["all"].size()};
    sets["all"].push_back(file);
    if (file.size <= kSmallFile) sets["small"].push_back(file);
  }
  for (auto& [name, files] : sets) std::ranges::shuffle(files, std::mt19937(1));
  return sets;
}

// The first pass warms the caches. Negative if it found other sizes than the build's.
double seconds_for(const Way& way, Files files, size_t bytes) {
  way(files);
  const auto start = std::chrono::steady_clock::now();
  return way(files) == bytes ? std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() : -1;
}

}  // namespace

int main(int count, char** words) try {
  if (count < 5 || sprout_attach(words[2], &game, nullptr) != SPROUT_OK || PHYSFS_init(words[0]) == 0) return 2;
  fs::current_path(words[1]);
  auto sets = sets_of_files();
  const std::map<std::string, Way> ways = {
      {"read", each(read_installed<>)},
      {"loose-read", each(read_loose<>)},
      {"limit", bare_records(words[2], sets["all"])},
      {"stored", each(read_physfs)},
      {"deflated", each(read_physfs)},
      {"physfs", each(read_physfs)},
      {"view", each(view_installed)},
      {"loader", load_installed},
      {"pieces", each(read_installed<kPiece>)},
      {"loose-pieces", each(read_loose<kPiece>)},
      {"fields", each(read_installed<kField>)},
      {"loose-fields", each(read_loose<kField>)},
      {"threads", on_two_threads(each(read_installed<>))},
      {"loose-threads", on_two_threads(each(read_loose<>))},
      {"sdl", each([](const File& file, char* out) {
         return read_sdl(sprout_rwops_open(game, file.path.c_str(), nullptr), file, out);
       })},
      {"loose-sdl",
       each([](const File& file, char* out) { return read_sdl(SDL_RWFromFile(file.path.c_str(), "rb"), file, out); })},
      {"stat", each([](const File& file, char*) { return size_installed(file.path); })},
      {"loose-stat", each([](const File& file, char*) { return size_loose(file.path); })},
      {"absent", each([](const File& file, char*) { return file.size + size_installed(file.absent); })},
      {"loose-absent", each([](const File& file, char*) { return file.size + size_loose(file.absent); })},
      {"list", each(list_installed)},
      {"loose-list", each(list_loose)}};
  for (int round = 0; round < kRounds; ++round) {
    for (int word = 5; word < count; ++word) {
      const std::string trial = words[word];
      const std::string set = trial.substr(0, trial.find('/'));
      const std::string way = trial.substr(set.size() + 1);
      const Files files = sets[set];
      size_t bytes = 0;
      for (const File& file : files) bytes += file.size;
      const char* archive = way == "stored" ? words[3] : words[4];
      if (way == "stored" || way == "deflated") PHYSFS_mount(archive, nullptr, 0);
      if (way == "physfs") sprout_physfs_mount(game, nullptr, archive, nullptr, 0);
      std::cout << trial << ' ' << files.size() << ' ' << bytes << ' ' << seconds_for(ways.at(way), files, bytes)
                << '\n';
      PHYSFS_unmount(archive);
    }
  }
  sprout_detach(game);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
