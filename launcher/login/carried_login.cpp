#include "launcher/login/carried_login.hpp"

#include "core/files.hpp"
#include "core/format/chain_files.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout::launcher {
namespace {

constexpr const char* kFolder = "carried-login";

}  // namespace

void place_carried_login(const InstallPaths& paths, std::vector<std::string> command, ByteView program) {
  make_folders(paths.own(kFolder));
  command.front() = join(paths.own(kFolder), name_of(command.front()));
  replace_file(command.front(), program, 0755);
  save_download_login(paths, {true, std::move(command)});
}

void drop_carried_login(const InstallPaths& paths) {
  if (!os::info(paths.own(kFolder))) return;
  save_download_login(paths, {.needed = true});
  remove_tree(paths.own(kFolder));
}

}  // namespace sprout::launcher
