#include "launcher/starter/run.hpp"

#include <mutex>

#include "core/os/desktop/session.hpp"
#include "core/os/file.hpp"
#include "launcher/setup/setup.hpp"
#include "launcher/setup/trial.hpp"

namespace sprout::starter {
namespace {

using launcher::setup::kLauncher;
using launcher::setup::kWindow;

constexpr int kMissingLibrary = 127;  // as the system's loader exits

std::mutex running_mutex;
const os::Process* running = nullptr;

os::Command command_for(const std::string& folder, const char* program, const Words& arguments) {
  os::Command command{.arguments = {join(folder, os::program_name(program))}};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

os::Ending run(const os::Command& command) {
  os::Process process(command);
  const auto watch = [](const os::Process* watched) {
    const std::lock_guard lock(running_mutex);
    running = watched;
  };
  watch(&process);
  const std::shared_ptr<void> unwatch(nullptr, [&](void*) { watch(nullptr); });
  return process.wait();
}

}  // namespace

void pass_on_end_requests() {
  os::on_end_request([] {
    const std::lock_guard lock(running_mutex);
    if (running == nullptr) std::_Exit(130);  // every step of the starter's own is atomic
    running->terminate();
  });
}

int run_on_terminal(const std::string& folder, const Words& arguments) {
  os::use_terminal();
  const os::Ending ending = run(command_for(folder, kLauncher, arguments));
  if (!ending.crash.empty() && !ending.interrupted) os::show_error(kLauncher, "it ended: " + ending.crash);
  return ending.code;
}

std::optional<os::Ending> run_window(const std::string& folder, const Words& arguments) {
  const os::Command command = command_for(folder, kWindow, arguments);
  if (!os::has_display() || !os::info(command.arguments[0])) return std::nullopt;
  os::Ending ending = run(command);
  if (ending.code == launcher::setup::kNoDisplay || ending.code == kMissingLibrary) return std::nullopt;
  return ending;
}

}  // namespace sprout::starter
