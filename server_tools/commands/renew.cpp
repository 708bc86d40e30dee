#include "core/units.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/iso_time.hpp"

namespace sprout::ops {
namespace {

constexpr const char* kAll = "*";

struct Arguments : ChannelArguments {
  Arguments() { channel = kAll; }

  std::string lifetime;
};

cli::Result renew(const Arguments& arguments) {
  const int64_t lifetime = arguments.lifetime.empty() ? 0 : parse_lifetime(arguments.lifetime);
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const SigningKey key = SigningKey::load(arguments.key);
  const std::vector<std::string> names =
      arguments.channel == kAll ? repo->list("channels") : std::vector{arguments.channel};
  if (names.empty()) fail(Fault::not_found, "{} has no channel to renew; check the address", repo->address());
  std::vector<Channel> renewed;
  int exit_code = 0;
  for (const std::string& name : names) {
    try {
      renewed.push_back(ChannelWriter(*repo, name, key).change("renew", [&](Channel& channel) {
        if (lifetime != 0) channel.lifetime = lifetime;
      }));
    } catch (const Error& error) {
      // One that cannot be renewed must not let the others expire.
      if (renewed.empty() && name == names.back()) throw;
      cli::tell(fmt::format("error: {}", error.what()));
      exit_code = 1;
    }
  }
  warn_of_expiry(*repo);
  cli::Result result = describe_channels(renewed);
  result.exit_code = exit_code;
  return result;
}

}  // namespace

void add_renew(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    declare_channel(command, arguments)
        .text("--for", arguments.lifetime, "How long a channel lasts after this and every later change, such as 30d")
        .example("sprout-ops renew --repo /srv/game --key studio.key");
  };
  program.add<Arguments>("renew", "Sign every channel again, so that none expires", declare, renew);
}

}  // namespace sprout::ops
