#pragma once

#include "core/cli/command_line.hpp"

namespace sprout::launcher {

void add_cat(cli::Program& program);
void add_config(cli::Program& program);
void add_diagnose(cli::Program& program);
void add_export(cli::Program& program);
void add_install(cli::Program& program);
void add_mount(cli::Program& program);
void add_notes(cli::Program& program);
void add_play(cli::Program& program);
void add_rollback(cli::Program& program);
void add_servers(cli::Program& program);
void add_setup(cli::Program& program);
void add_status(cli::Program& program);
void add_stop(cli::Program& program);
void add_top(cli::Program& program);
void add_update(cli::Program& program);
void add_upkeep(cli::Program& program);

// The arguments of a command that takes only the install's folder.
struct FolderArgument {
  std::string folder;
};

inline cli::Command& declare_folder(cli::Command& command, std::string& folder) {
  return command.text("DIR", folder, "The install's folder", cli::Need::required);
}

// Declares a command that takes nothing else.
inline auto only_folder(const std::string& name) {
  return [name](cli::Command& command, FolderArgument& arguments) {
    declare_folder(command, arguments.folder).example("sprout " + name + " ~/Games/kart");
  };
}

}  // namespace sprout::launcher
