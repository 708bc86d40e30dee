#include "server_tools/repo/channel_history.hpp"

#include <algorithm>

#include "core/crypto/sha256.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

std::string history_folder(const std::string& name) { return join("history", name); }

// Names sort as places do.
std::string name_prefix(const Place& place) { return fmt::format("{:06}-{:020}", place.first, place.second); }

}  // namespace

Place place_of(const Channel& channel) {
  return {channel.grants.empty() ? 0 : channel.grants.back().number, channel.sequence};
}

std::optional<SignedChannel> open_if_sound(const std::optional<Bytes>& object, const std::string& name) {
  try {
    return object ? std::optional(open_signed(*object, name, "the repo")) : std::nullopt;
  } catch (const Error& error) {
    if (error.fault() == Fault::version) throw;
    return std::nullopt;
  }
}

void add_to_history(Repo& repo, const std::string& name, const Bytes& object) {
  const std::optional<SignedChannel> stored = open_if_sound(object, name);
  if (!stored) return;
  const std::string entry = fmt::format("{}-{:.8}", name_prefix(place_of(stored->channel)), sha256(object).hex());
  repo.write_once(join(history_folder(name), entry), object);
}

void each_in_history(const Repo& repo, const std::string& name, std::optional<Place> after,
                     const std::function<bool(SignedChannel)>& visit) {
  const std::vector<std::string> entries = repo.list(history_folder(name));
  const std::string last = after ? name_prefix(*after) : "";
  for (auto entry = entries.rbegin(); entry != entries.rend() && *entry > last; ++entry) {
    if (after && entry->starts_with(last)) return;
    std::optional<SignedChannel> stored = open_if_sound(repo.read(join(history_folder(name), *entry)), name);
    // An old state under a new name must not pass for the newest.
    if (stored && entry->starts_with(name_prefix(place_of(stored->channel))) && !visit(std::move(*stored))) return;
  }
}

std::vector<Channel> read_history(const Repo& repo, const std::string& name, int64_t since) {
  const SignedChannel current = read_channel(repo, name);
  std::vector<Channel> states = {current.channel};
  each_in_history(repo, name, std::nullopt, [&](SignedChannel stored) {
    if (states.back().issued < since) return false;
    if (stored.first_root == current.first_root && place_of(stored.channel) < place_of(current.channel)) {
      states.push_back(std::move(stored.channel));
    }
    return true;
  });
  return states;
}

}  // namespace sprout::ops
