#include <cstdio>

#include "core/clock.hpp"
#include "core/progress.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"
#include "launcher/login/token_keeper.hpp"
#include "launcher/session.hpp"
#include "vfs/content.hpp"

namespace sprout::launcher {
namespace {

constexpr size_t kBlockSize = 1 << 20;

struct Arguments {
  std::string folder;
  std::string path;
};

cli::Result cat(const Arguments& arguments) {
  const InstallPaths paths = find_install(arguments.folder);
  TokenKeeper tokens(paths, terminal());
  tokens.try_to_log_in_first();
  const auto content = vfs::open_content(paths.root(), {.streaming = true});
  const auto file = content->open(arguments.path, {});
  const uint64_t size = file->stat().sizes[0];
  // All of it first: that is one request, and a failed download then prints nothing.
  if (file->resident(0) < size) {
    Progress progress("Downloading", size);
    const std::jthread watcher([&](const std::stop_token& stop) {
      while (sleep_unless_stopped(std::chrono::milliseconds(500), stop)) progress.show(file->resident(0), size);
    });
    file->require(0, {});
  }
  Bytes block(kBlockSize, '\0');
  for (uint64_t offset = 0; offset < size;) {
    const size_t count = file->read(0, offset, block, {});
    if (count == 0 || std::fwrite(block.data(), 1, count, stdout) != count) fail(Fault::io, "cannot write the output");
    offset += count;
  }
  return {};
}

}  // namespace

void add_cat(cli::Program& program) {
  program.add<Arguments>(
      "cat", "Print a file of the game, downloading it if need be",
      [](cli::Command& command, Arguments& arguments) {
        declare_folder(command, arguments.folder)
            .text("PATH", arguments.path, "The file's path in the game", cli::Need::required)
            .example("sprout cat ~/Games/kart data/credits.txt");
      },
      &cat);
}

}  // namespace sprout::launcher
