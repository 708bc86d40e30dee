#include <algorithm>

#include "core/net/http.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/repo/channels.hpp"

// mirrors and reports: the addresses that a channel gives its players.
namespace sprout::ops {
namespace {

struct Arguments : ChannelArguments {
  std::vector<std::string> urls;
  bool none = false;

  cli::Command& declare(cli::Command& command) { return declare_channel(command, *this); }

  cli::Result change(const std::string& what, const std::function<void(Delivery&)>& edit) const {
    return change_channel(*open_repo(repo), *this, what, [&](Channel& changed) { edit(changed.delivery); });
  }
};

std::string check_public_url(const std::string& typed) {
  constexpr size_t kMaxUrlSize = 500;
  if (typed.size() > kMaxUrlSize) fail(Fault::invalid, "an address may have at most {} bytes", kMaxUrlSize);
  std::string url = net::check_repo_url(typed);
  if (net::check_repo_url(net::public_part(url)) != url) {
    fail(Fault::invalid,
         "anyone can read a channel, so its addresses may hold no password; let the login program give a token");
  }
  return url;
}

cli::Result mirrors(const Arguments& arguments) {
  if (arguments.urls.empty() != arguments.none) fail(Fault::invalid, "give every mirror's address, or else --none");
  std::vector<std::string> urls;
  for (const std::string& typed : arguments.urls) {
    if (std::string url = check_public_url(typed); std::ranges::count(urls, url) == 0) urls.push_back(std::move(url));
  }
  if (urls.size() > kMaxMirrors)
    fail(Fault::invalid, "a channel lists at most {} mirrors, not {}", kMaxMirrors, urls.size());
  return arguments.change("mirrors", [&](Delivery& delivery) { delivery.mirrors = urls; });
}

cli::Result reports(const Arguments& arguments) {
  if (arguments.urls.size() != (arguments.none ? 0 : 1))
    fail(Fault::invalid, "give one address for reports, or else --none");
  std::string url;
  if (!arguments.none)
    url = check_public_url(arguments.urls.front()) + (arguments.urls.front().ends_with('/') ? "/" : "");
  return arguments.change("reports", [&](Delivery& delivery) { delivery.reports = url; });
}

}  // namespace

void add_mirrors(cli::Program& program) {
  program.add<Arguments>(
      "mirrors", "Sign the list of the repo's mirrors into a channel",
      [](cli::Command& command, Arguments& arguments) {
        arguments.declare(command.list("URL", arguments.urls, "Where copies of the repo are served; replaces the list"))
            .flag("--none", arguments.none, "Remove the list")
            .example(
                "sprout-ops mirrors https://eu.example.com/kart https://us.example.com/kart --repo /srv/game --key "
                "studio.key");
      },
      &mirrors);
}

void add_reports(cli::Program& program) {
  program.add<Arguments>(
      "reports", "Ask a channel's players for anonymous health reports",
      [](cli::Command& command, Arguments& arguments) {
        arguments.declare(command.list("URL", arguments.urls, "Any address whose requests are logged"))
            .flag("--none", arguments.none, "Stop asking")
            .example("sprout-ops reports https://cdn.example.com/kart/health --repo /srv/game --key studio.key");
      },
      &reports);
}

}  // namespace sprout::ops
