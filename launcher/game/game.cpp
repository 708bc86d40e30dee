#include "launcher/game/game.hpp"

#include <boost/algorithm/string/replace.hpp>

#include "core/error.hpp"
#include "core/log/log.hpp"
#include "core/path.hpp"
#include "vfs/environment.hpp"

namespace sprout::launcher {
namespace {

std::string rooted(const std::string& text, const std::string& root) {
  return boost::replace_all_copy(text, "{root}", root);
}

}  // namespace

const Launch& launch_here(const Launches& launches, std::string_view game) {
  const auto found = launches.find(std::string(os::platform()));
  if (found == launches.end() || found->second.command.empty()) {
    fail(Fault::invalid, "{} has no command to start it on {}; its sprout.toml needs one under [launch]", game,
         os::platform());
  }
  return found->second;
}

os::Command command_beside(os::Command game, const std::vector<std::string>& command) {
  const std::string& program = command.front();
  game.arguments = {program.starts_with('/') ? program : join(game.folder, program)};
  for (size_t i = 1; i < command.size(); ++i) game.arguments.push_back(rooted(command[i], game.folder));
  return game;
}

os::Command game_command(const Launch& launch, const std::string& root, const std::vector<std::string>& arguments) {
  os::Command command = command_beside({.folder = root}, launch.command);
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  for (const auto& [name, value] : launch.env) command.environment[name] = rooted(value, root);
  command.environment[vfs::kRootVariable] = root;
  // Cleared, in case this launcher was itself started by a game.
  for (const char* name : {vfs::kLayoutVariable, vfs::kTraceVariable, vfs::kLookupVariable})
    command.environment[name] = "";
  return command;
}

os::Ending run_game(const os::Command& command, Audience& audience) {
  log_info("starting {}", command.arguments.front());
  os::Process game(command);
  audience.reached(PlayStep::game);
  const std::stop_token stop = audience.stop();
  const std::stop_callback on_stop(stop, [&] { game.terminate(); });
  os::Ending ending = game.wait();
  const std::string report = ending.crash.empty() ? fmt::format("The game exited with code {}.", ending.code)
                                                  : fmt::format("The game crashed: {}.", ending.crash);
  const bool clean = ending.code == 0 || stop.stop_requested();
  write_log(clean ? Severity::info : Severity::error, report);
  if (!clean) audience.note(report);
  return ending;
}

}  // namespace sprout::launcher
