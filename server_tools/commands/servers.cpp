#include "core/config/server_list.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"

namespace sprout::ops {
namespace {

struct Arguments : ChannelArguments {
  std::string file;
};

cli::Result servers(const Arguments& arguments) {
  const std::vector<GameServer> list = load_server_list(arguments.file);
  return change_channel(*open_repo(arguments.repo), arguments, "servers",
                        [&](Channel& channel) { channel.servers = list; });
}

}  // namespace

void add_servers(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("FILE", arguments.file, "A TOML file of [[server]] tables", cli::Need::required);
    declare_channel(command, arguments).example("sprout-ops servers servers.toml --repo /srv/game --key studio.key");
  };
  program.add<Arguments>("servers", "Sign the list of game servers into a channel", declare, servers);
}

}  // namespace sprout::ops
