#include <cstdio>

#include "core/os/desktop/session.hpp"
#include "launcher/setup/scratch.hpp"
#include "launcher/starter/run.hpp"

int main(int argc, char** argv) {
  using namespace sprout;
  try {
    const starter::Words arguments = os::start_program(argc, argv);
    starter::pass_on_end_requests();
    if (arguments.size() == 2 && arguments[0] == launcher::setup::kSweepFlag) {
      return launcher::setup::sweep(arguments[1]) ? 0 : 1;
    }
    const std::string self = os::own_path();
    const std::string_view folder = parent_of(self);
    if (name_of(folder) == kOwnFolder) {
      return starter::open_install(InstallPaths(std::string(parent_of(folder))), arguments);
    }
    if (arguments != starter::Words{"--version"}) return starter::open_installer(self, arguments);
    os::use_terminal();
    return std::puts("sprout-starter " SPROUT_VERSION) < 0 ? 1 : 0;
  } catch (const std::exception& error) {
    os::show_error("sprout", error.what());
    return 1;
  }
}
