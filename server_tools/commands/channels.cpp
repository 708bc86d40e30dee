#include <fmt/format.h>

#include <algorithm>

#include "core/printable.hpp"
#include "core/units.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/releases.hpp"
#include "server_tools/repo/require_repo.hpp"

// channels, releases and history: what a repo holds. None needs a key.
namespace sprout::ops {
namespace {

struct Arguments {
  std::string repo;
  std::string channel = "live";
  bool check = false;
};

std::unique_ptr<Repo> open_existing(const std::string& address) {
  std::unique_ptr<Repo> repo = open_repo(address);
  require_repo(*repo);
  return repo;
}

cli::Result channels(const Arguments& arguments) {
  const std::unique_ptr<Repo> repo = open_existing(arguments.repo);
  cli::Result result = describe_channels(read_channels(*repo));
  std::vector<std::string> warnings = warn_of_expiry(*repo);
  for (const std::string& name : repo->list("channels")) {
    try {
      read_channel(*repo, name);
    } catch (const Error& error) {
      cli::tell("warning: " + warnings.emplace_back(error.what()));
    }
  }
  result.json["warnings"] = warnings;
  result.exit_code = arguments.check && !warnings.empty() ? 1 : 0;
  return result;
}

// Such as "live" and "beta (5%)".
std::vector<std::string> roles_of(const std::string& build, const std::vector<Channel>& channels) {
  const std::string version = split_build_name(build).version;
  std::vector<std::string> roles;
  for (const Channel& channel : channels) {
    const auto add = [&](std::string_view role) { roles.push_back(fmt::format("{} ({})", channel.name, role)); };
    if (std::ranges::count(channel.withdrawn, version) > 0) roles.push_back("withdrawn from " + channel.name);
    if (std::ranges::count(named_releases(channel), build, &ReleaseRef::version) == 0) continue;
    if (channel.release.version == version) {
      roles.push_back(channel.name);
    } else if (channel.rollout && channel.rollout->release.version == version && !channel.rollout->halted) {
      add(format_share(channel.rollout->share));
    } else {
      add(channel.upcoming && channel.upcoming->release.version == version ? "announced" : "halted");
    }
  }
  return roles;
}

cli::Result releases(const Arguments& arguments) {
  const std::unique_ptr<Repo> repo = open_existing(arguments.repo);
  const std::vector<Channel> all = read_channels(*repo);
  const auto skipped = [](const std::string&, const Error& error) {
    cli::tell(fmt::format("warning: {}", error.what()));
  };
  cli::Result result{{{"releases", Json::array()}}};
  for (const auto& [ref, release, layout] : recent_releases(*repo, SIZE_MAX, "", skipped)) {
    const BuildName name = split_build_name(ref.version);
    const std::vector<std::string> roles = roles_of(ref.version, all);
    result.json["releases"].push_back({{"name", ref.version},
                                       {"version", name.version},
                                       {"platform", name.platform.empty() ? Json() : Json(name.platform)},
                                       {"sealed", name.sealed},
                                       {"release", ref.release},
                                       {"published", layout.created / 1000},
                                       {"files", release.files},
                                       {"bytes", release.bytes},
                                       {"full_size", layout.full_size},
                                       {"channels", roles}});
    result.text += fmt::format("{:<20} {} {:>10}  {}\n", ref.version, format_time(layout.created / 1000),
                               format_size(layout.full_size), fmt::join(roles, ", "));
  }
  warn_of_expiry(*repo);
  return result;
}

cli::Result history(const Arguments& arguments) {
  const std::unique_ptr<Repo> repo = open_existing(arguments.repo);
  cli::Result result{{{"history", Json::array()}}};
  for (const Channel& state : read_history(*repo, arguments.channel)) {
    result.json["history"].push_back(describe_channel(state).json);
    result.text += fmt::format("{:>6}  {}  {:<12} {}\n", state.sequence, format_time(state.issued),
                               state.release.version, printable(state.change));
  }
  warn_of_expiry(*repo);
  return result;
}

}  // namespace

void add_channels(cli::Program& program) {
  program.add<Arguments>(
      "channels", "List the channels, and what each offers",
      [](cli::Command& command, Arguments& arguments) {
        declare_repo(command, arguments.repo)
            .flag("--check", arguments.check, "Fail if there is a warning, as for a channel that will soon expire")
            .example("sprout-ops channels --repo /srv/game");
      },
      channels);
  program.add<Arguments>(
      "releases", "List the published versions, newest first",
      [](cli::Command& command, Arguments& arguments) {
        declare_repo(command, arguments.repo).example("sprout-ops releases --repo /srv/game");
      },
      releases);
  program.add<Arguments>(
      "history", "List every change of a channel, newest first",
      [](cli::Command& command, Arguments& arguments) {
        declare_repo(command, arguments.repo)
            .text("--channel", arguments.channel, "The channel")
            .example("sprout-ops history --repo /srv/game");
      },
      history);
}

}  // namespace sprout::ops
