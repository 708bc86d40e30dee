#include "launcher/commands/failure_log.hpp"

#include "core/format/install.hpp"
#include "core/log/log.hpp"
#include "core/os/file.hpp"
#include "core/printable.hpp"

namespace sprout::launcher {

void log_failure(const std::string& folder, const std::string& message) {
  try {
    const InstallPaths paths(folder);
    // With neither, an uninstall was nearly done, and a log would keep the next one from knowing the folder.
    if (folder.empty() || !(os::info(paths.state()) || os::info(paths.daemon_lock()))) return;
    start_log(paths.logs(), "sprout");
    log_error("{}", printable(message));
  } catch (const Error&) {  // the folder itself may be what failed, and the player has been told
  }
}

}  // namespace sprout::launcher
