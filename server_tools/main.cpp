#include "core/os/heap.hpp"
#include "server_tools/commands/commands.hpp"

int main(int argc, char** argv) {
  using namespace sprout::ops;
  sprout::os::keep_large_buffers();
  sprout::cli::Program program("sprout-ops", "Publishes games for Sprout, and looks after their repos.");
  add_keygen(program);
  add_init(program);
  add_split(program);
  add_overview(program);
  add_publish(program);
  add_diff(program);
  add_simulate(program);
  add_promote(program);
  add_rollback(program);
  add_halt(program);
  add_renew(program);
  add_channels(program);
  add_keys(program);
  add_servers(program);
  add_mirrors(program);
  add_reports(program);
  add_health(program);
  add_installer(program);
  add_programs(program);
  add_serve(program);
  add_seed(program);
  add_verify(program);
  add_gc(program);
  return program.run(argc, argv);
}
