#include "launcher/commands/commands.hpp"
#include "launcher/commands/failure_log.hpp"

int main(int argc, char** argv) {
  using namespace sprout::launcher;
  sprout::cli::Program program("sprout", "Installs, plays and updates a game that is published with Sprout.");
  add_install(program);
  add_setup(program);
  add_play(program);
  add_update(program);
  add_rollback(program);
  add_servers(program);
  add_status(program);
  add_notes(program);
  add_config(program);
  add_mount(program);
  add_cat(program);
  add_export(program);
  add_stop(program);
  add_top(program);
  add_upkeep(program);
  add_diagnose(program);
  return program.run(argc, argv, [&](const std::string& message) { log_failure(program.typed("DIR"), message); });
}
