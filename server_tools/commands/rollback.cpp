#include <utility>

#include "core/units.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/channel_history.hpp"
#include "server_tools/repo/offers.hpp"

// rollback and halt: the two ways to stop a bad version.
namespace sprout::ops {
namespace {

// Not empty text, which an unset shell variable would give.
constexpr const char* kNotGiven = "none";

struct Arguments : ChannelArguments {
  std::string version = kNotGiven;
};

// The last version that was live for everyone and is `wanted`, as the channel then named it.
std::optional<Offer> find_earlier(const Repo& repo, const Channel& channel,
                                  const std::function<bool(const std::string&)>& wanted) {
  const PublicKey first_root = read_channel(repo, channel.name).first_root;
  std::optional<Offer> found;
  int64_t replaced = unix_time();
  each_in_history(repo, channel.name, std::nullopt, [&](SignedChannel stored) {
    // A stolen key may have signed anything.
    const bool suspect = !channel.grants.empty() && place_of(stored.channel).first < channel.grants.back().last_theft;
    if (stored.first_root != first_root || suspect) return true;
    const Offer at_first = stored.channel.release;
    settle(stored.channel, std::exchange(replaced, stored.channel.issued));  // one may have gone live by the clock
    for (const Offer* offer : {&std::as_const(stored.channel.release), &at_first}) {
      if (!found && wanted(offer->version)) found = *offer;
    }
    return !found;
  });
  return found;
}

bool is_stored(const Repo& repo, const Offer& offer) {
  return std::ranges::all_of(offer.builds,
                             [&](const ReleaseRef& ref) { return repo.read(layout_object(ref)).has_value(); });
}

Offer choose_good(const Repo& repo, const Channel& channel, const std::string& asked) {
  const bool named = asked != kNotGiven;
  if (named ? asked == channel.release.version : channel.rollout.has_value()) return channel.release;
  const std::optional<Offer> earlier = find_earlier(repo, channel, [&](const std::string& version) {
    if (named) return version == asked;
    return version != channel.release.version && std::ranges::count(channel.withdrawn, version) == 0;
  });
  if (earlier && is_stored(repo, *earlier)) return *earlier;
  if (earlier) {
    Offer repacked = load_offer(repo, earlier->version);
    std::erase_if(repacked.builds, [&](const ReleaseRef& build) {
      return std::ranges::count(earlier->builds, build.version, &ReleaseRef::version) == 0;
    });
    if (repacked.builds.size() < earlier->builds.size())
      fail(Fault::not_found, "gc has removed part of version {}; publish it again, or name another", earlier->version);
    require_as_signed(repacked, earlier->builds);
    return repacked;
  }
  if (named) return load_offer(repo, asked);
  if (channel.upcoming) return channel.release;
  fail(Fault::not_found, "the channel '{}' has no earlier version to return to from {}; name one that is published",
       channel.name, channel.release.version);
}

cli::Result rollback(const Arguments& arguments) {
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const Channel seen = ChannelWriter(*repo, arguments.channel, SigningKey::load(arguments.key)).read();
  require_live(seen);
  // Chosen once, so that two people who roll back together go back one version.
  const Offer good = choose_good(*repo, seen, arguments.version);
  if (good.is_sealed()) fail(Fault::invalid, "{} is sealed, and was never live; name another version", good.version);
  return change_channel(*repo, arguments, "rollback to " + good.version,
                        [&](Channel& channel) { roll_back(channel, good); });
}

}  // namespace

void add_rollback(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("VERSION", arguments.version, "The version to return to; by default the last good one");
    declare_channel(command, arguments).example("sprout-ops rollback --repo /srv/game --key studio.key");
  };
  program.add<Arguments>("rollback", "Take every player back to an earlier version", declare, rollback);
}

void add_halt(cli::Program& program) {
  const auto declare = [](cli::Command& command, ChannelArguments& arguments) {
    declare_channel(command, arguments).example("sprout-ops halt --repo /srv/game --key studio.key");
  };
  program.add<ChannelArguments>("halt", "Let no more installs join a rollout; those in it stay", declare,
                                [](const ChannelArguments& arguments) {
                                  return change_channel(*open_repo(arguments.repo), arguments, "halt", halt);
                                });
}

}  // namespace sprout::ops
