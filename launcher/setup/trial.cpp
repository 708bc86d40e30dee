#include "launcher/setup/trial.hpp"

#include <thread>

#include "core/clock.hpp"
#include "core/os/process.hpp"

namespace sprout::launcher::setup {
namespace {

constexpr std::chrono::seconds kLimit{30};

bool ends_well(const std::vector<std::string>& arguments) {
  try {
    os::Process process({.arguments = arguments}, os::Output::hidden);
    const std::jthread limit([&](const std::stop_token& ended) {
      if (sleep_unless_stopped(kLimit, ended)) process.kill();
    });
    return process.wait().code == 0;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool launcher_works(const std::string& folder, const InstallPaths& paths) {
  return ends_well({join(folder, os::program_name(kLauncher)), "status", paths.root()});
}

bool window_works(const std::string& folder) {
  return ends_well({join(folder, os::program_name(kWindow)), "--version"});
}

}  // namespace sprout::launcher::setup
