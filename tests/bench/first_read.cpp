#include <sprout/sprout.h>

#include <chrono>
#include <iostream>
#include <string>

// first_read INSTALL PATH [FOLDER]: prints the seconds from attaching until it has the file's bytes. With a folder, it
// then reads every file below that, prints how many, and waits for its input to end.
namespace {

struct Walk {
  sprout_game* game = nullptr;
  std::string folder;
  size_t files = 0;
};

bool read_whole(sprout_game* game, const char* path) {
  sprout_file* file = nullptr;
  sprout_view view{};
  const bool read = sprout_open(game, path, nullptr, &file, nullptr) == SPROUT_OK &&
                    sprout_view_acquire(file, 0, SIZE_MAX, nullptr, &view, nullptr) == SPROUT_OK;
  sprout_view_release(&view);
  sprout_close(file);
  return read;
}

size_t read_all_below(sprout_game* game, const std::string& folder) {
  Walk walk{game, folder};
  const auto visit = [](void* user, const char* name, const sprout_info* info) {
    Walk& outer = *static_cast<Walk*>(user);
    const std::string path = outer.folder + '/' + name;
    outer.files += info->is_folder != 0                   ? read_all_below(outer.game, path)
                   : read_whole(outer.game, path.c_str()) ? 1
                                                          : 0;
  };
  sprout_list(game, folder.c_str(), nullptr, visit, &walk, nullptr);
  return walk.files;
}

}  // namespace

int main(int count, char** words) {
  const auto start = std::chrono::steady_clock::now();
  sprout_game* game = nullptr;
  if (count < 3 || sprout_attach(words[1], &game, nullptr) != SPROUT_OK || !read_whole(game, words[2])) return 1;
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() << '\n';
  if (count > 3) {
    std::cout << read_all_below(game, words[3]) << '\n' << std::flush;
    std::cin.get();
  }
  sprout_detach(game);
}
