#include <cstdio>

#include "core/install/daemon_lock.hpp"
#include "core/log/log.hpp"
#include "core/os/process.hpp"
#include "downloader/serve/server.hpp"

namespace sprout::downloader {
namespace {

void serve(const InstallPaths& paths) {
  os::File lock(paths.daemon_lock(), os::Open::edit_or_create);
  if (!take_daemon_lock(lock)) return;  // the one that has it serves the client that started this one
  start_log(paths.logs(), "sproutd");
  Server(paths, std::move(lock)).run();
}

}  // namespace
}  // namespace sprout::downloader

// A signal just ends it: it must survive a kill at any moment anyway, and its clients start it again.
int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments = sprout::os::start_program(argc, argv);
    const std::string word = arguments.size() == 1 ? arguments[0] : "-";
    if (word == "--version") return std::puts("sproutd " SPROUT_VERSION) < 0 ? 1 : 0;
    if (word.starts_with('-')) {
      std::fputs("Usage: sproutd DIR\nThe downloader of one install. sprout and games start it when they need it.\n",
                 word == "--help" ? stdout : stderr);
      return word == "--help" ? 0 : 2;
    }
    sprout::downloader::serve(sprout::InstallPaths(sprout::os::absolute(word)));
    return 0;
  } catch (const std::exception& error) {
    sprout::log_error("{}", error.what());
    std::fprintf(stderr, "sproutd: %s\n", error.what());
    return 1;
  }
}
