#include <fmt/format.h>

#include <cstdio>

#include "core/clock.hpp"
#include "core/crypto/piece_hash.hpp"
#include "core/os/process.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/seed/offered.hpp"
#include "server_tools/seed/seeder.hpp"

namespace sprout::ops {
namespace {

struct SeedArguments {
  std::string repo;
  int port = 6881;
  std::string rate;
  std::string every = "10s";
  bool lan_only = false;
};

Seeder::Options options_of(const SeedArguments& arguments) {
  if (arguments.port != 0 && (arguments.port < 1024 || arguments.port > 65535))
    fail(Fault::invalid, "--port must be from 1024 to 65535, or 0 for any");
  const uint64_t upload = arguments.rate.empty() ? 0 : parse_rate(arguments.rate);
  if (upload == 0 && !arguments.rate.empty())
    fail(Fault::invalid, "a --rate of zero would send nothing; leave it out for no limit");
  return {static_cast<uint16_t>(arguments.port), arguments.lan_only, upload};
}

[[noreturn]] void refuse_unshared(const Repo& repo) {
  fail(Fault::not_found,
       "no channel of {} names a release that players may share; add [peers] to sprout.toml and publish",
       repo.address());
}

cli::Result list_torrents(const SeedArguments& arguments) {
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const Offered offered = offered_to_peers(*repo, named_by_channels(*repo));
  if (offered.releases.empty()) refuse_unshared(*repo);
  cli::Result result{Json::object()};
  for (const auto& [pack, info] : offered.torrents) {
    const std::string hash = piece_hash(read_info(*repo, info)).hex();
    result.json[pack_object(pack)] = hash;
    result.text += hash + '\n';
  }
  return result;
}

void tell_seeded(const Seeder& seeder) {
  if (seeder.swarm() == nullptr) return cli::tell("Seeding nothing, as no channel names a release with [peers].");
  std::vector<std::string> versions;
  for (const ReleaseRef& ref : seeder.releases()) versions.push_back(ref.version);
  cli::tell(fmt::format("Seeding {} on port {}: {} packs.", fmt::join(versions, ", "), seeder.swarm()->port(),
                        seeder.packs()));
}

cli::Result seed(const SeedArguments& arguments) {
  const auto every = parse_duration(arguments.every);
  if (every < std::chrono::milliseconds(100)) fail(Fault::invalid, "--every must be at least 100ms");
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const std::stop_source stop;
  os::on_interrupt([source = stop]() mutable { source.request_stop(); });
  Seeder seeder(*repo, options_of(arguments));
  seeder.follow();
  if (seeder.swarm() == nullptr) refuse_unshared(*repo);
  tell_seeded(seeder);
  while (sleep_unless_stopped(every, stop.get_token())) {
    try {
      if (seeder.follow()) tell_seeded(seeder);
    } catch (const Error& error) {
      cli::tell(fmt::format("Could not look for new releases: {}.", error.what()));
    }
  }
  const net::PeerFigures figures = seeder.swarm() != nullptr ? seeder.swarm()->figures() : net::PeerFigures();
  return {{{"to_lan", figures.to_lan}, {"to_internet", figures.to_internet}},
          fmt::format("Sent {} in the LAN and {} beyond it.", format_size(figures.to_lan),
                      format_size(figures.to_internet))};
}

}  // namespace

void add_seed(cli::Program& program) {
  const auto declare = [](cli::Command& command, SeedArguments& arguments) {
    declare_repo(command, arguments.repo)
        .number("--port", arguments.port, "The TCP and UDP port; 6881 unless given, and 0 picks a free one")
        .text("--rate", arguments.rate, "The most to send to peers outside the LAN, such as 10MB/s")
        .flag("--lan-only", arguments.lan_only, "Talk to private addresses only")
        .text("--every", arguments.every, "How often to look for new releases; 10s unless given")
        .example("sprout-ops seed --repo repo --lan-only");
  };
  program.add<SeedArguments>("seed", "Offer a repo's releases to players who share, until Ctrl-C", declare, seed);
  const auto declare_list = [](cli::Command& command, SeedArguments& arguments) {
    declare_repo(command, arguments.repo).example("sprout-ops torrents --repo repo > whitelist.txt");
  };
  program.add<SeedArguments>("torrents", "Print the info hashes that a tracker must accept", declare_list,
                             list_torrents);
}

}  // namespace sprout::ops
