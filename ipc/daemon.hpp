#pragma once

#include "core/format/install.hpp"
#include "ipc/client.hpp"

namespace sprout::ipc {

// The variable by which the launcher tells a game which sproutd to start.
inline constexpr const char* kDaemonVariable = "SPROUT_DAEMON";

// The sproutd for an install: the one that the launcher named, or that its installer gave it, or that lies beside this
// program, or that last ran there. One of the install's own programs always takes the one beside it.
std::string find_daemon(const InstallPaths& paths);
std::unique_ptr<Client> client_for(const InstallPaths& paths);
bool is_daemon_running(const InstallPaths& paths);

}  // namespace sprout::ipc
