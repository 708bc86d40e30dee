// The other process in the tests of core/os: os_child ACTION FILE [ARGUMENT...]
#include <thread>

#include "core/files.hpp"
#include "core/os/file.hpp"
#include "core/os/process.hpp"

namespace {

using namespace sprout;

// Holds FILE's lock, and says so by making FILE.held.
void hold(const std::string& path) {
  const os::File file(path, os::Open::edit_or_create);
  file.lock(os::Lock::exclusive);
  replace_file(path + ".held", "");
  std::this_thread::sleep_for(std::chrono::seconds(60));
}

void report(const std::vector<std::string>& arguments) {
  std::string text = os::absolute(".") + '|' + os::environment("SPROUT_PROBE").value_or("unset");
  for (size_t i = 2; i < arguments.size(); ++i) text += '|' + arguments[i];
  replace_file(arguments[1], text);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments = os::start_program(argc, argv);
  const std::string& action = arguments.at(0);
  if (action == "report") report(arguments);
  if (action == "hold") hold(arguments.at(1));
  if (action == "await") os::File(arguments.at(1), os::Open::edit).lock(os::Lock::exclusive);
  if (action == "parent") os::Process({.arguments = {os::own_path(), "hold", arguments.at(1)}}).wait();
  if (action == "detach") os::start_detached({.arguments = {os::own_path(), "report", arguments.at(1)}});
  if (action == "exit") return static_cast<int>(std::stoul(arguments.at(1), nullptr, 0));
  return 0;
}
