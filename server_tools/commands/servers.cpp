#include "core/config/server_list.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/repo/channels.hpp"

namespace sprout::ops {
namespace {

struct Arguments {
  std::string file;
  std::string repo;
  std::string key;
  std::string channel = "live";
};

cli::Result servers(const Arguments& arguments) {
  const std::vector<GameServer> list = load_server_list(arguments.file);
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  ChannelWriter writer(*repo, arguments.channel, SigningKey::load(arguments.key));
  return describe_channel(writer.change("servers", [&](Channel& channel) { channel.servers = list; }));
}

}  // namespace

void add_servers(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("FILE", arguments.file, "A TOML file of [[server]] tables", cli::Need::required)
        .text("--repo", arguments.repo, "The repo's folder", cli::Need::required)
        .text("--key", arguments.key, "The signing key", cli::Need::required)
        .text("--channel", arguments.channel, "The channel whose list it replaces")
        .example("sprout-ops servers servers.toml --repo /srv/game --key studio.key");
  };
  program.add<Arguments>("servers", "Sign the list of game servers into a channel", declare, servers);
}

}  // namespace sprout::ops
