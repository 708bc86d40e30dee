#include "server_tools/repo/rekey.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/channel_history.hpp"
#include "server_tools/repo/grants.hpp"

namespace sprout::ops {
namespace {

void append(std::vector<Grant>& grants, Grant grant, const SigningKey& root) {
  grant.root = root.public_key();
  grant.signature = to_hex(root.sign(signed_part(grant)));
  grants.push_back(std::move(grant));
}

class Rekeying {
 public:
  Rekeying(Repo& repo, const std::vector<Grant>& grants, const RekeyOptions& options)
      : repo_(repo), grants_(grants), options_(options) {}

  // The channel's next state, with `object` as the one that is served now.
  Channel next_state(const std::string& name, const std::optional<Bytes>& object) const {
    const std::vector<Channel> states = own_states(name, object);
    if (states.empty()) {
      fail(Fault::untrusted,
           "these grants do not continue the keys of the channel '{}' in {}; start from the repo's own {}, or delete "
           "the channel if it is not yours",
           name, repo_.address(), kGrantsObject);
    }
    const bool robbed = place_of(states.back()).first < grants_.back().last_theft;
    Channel channel = robbed ? before_theft(states) : states.back();
    settle(channel, unix_time());
    ++channel.sequence;
    channel.change = robbed ? "rekey after a theft" : "rekey";
    channel.grants = grants_for_channel(grants_);
    if (robbed) channel.required_sequence = channel.sequence;
    return channel;
  }

 private:
  // Oldest first. Anyone who can write to the repo can add states under keys of their own, which are left out.
  std::vector<Channel> own_states(const std::string& name, const std::optional<Bytes>& object) const {
    std::vector<Channel> states;
    const auto add = [&](const SignedChannel& stored) {
      const Channel& state = stored.channel;
      const bool follows = state.grants.empty() || std::ranges::count(grants_, state.grants.back()) > 0;
      if (stored.first_root != grants_.front().root || state.repo != grants_.front().repo) return true;
      if (!follows && place_of(state).first >= grants_.back().number) {
        fail(Fault::invalid, "the channel '{}' has a newer grant than this file; start from the repo's own {}", name,
             kGrantsObject);
      }
      if (follows) states.push_back(state);
      return true;
    };
    if (const auto served = open_if_sound(object, name)) add(*served);
    each_in_history(repo_, name, std::nullopt, add);
    std::ranges::stable_sort(states, {}, place_of);
    return states;
  }

  Channel before_theft(const std::vector<Channel>& states) const {
    const std::string& name = states.front().name;
    if (!options_.stolen_since) {
      fail(
          Fault::invalid,
          "a key was stolen, so the channel '{}' may be the thief's; see 'sprout-ops history', and give --stolen-since "
          "with a time before the theft",
          name);
    }
    // What came before an earlier theft's remedy is settled.
    const std::vector<Grant>& last = states.back().grants;
    const uint64_t settled = last.empty() ? 0 : last.back().last_theft;
    const auto first =
        std::ranges::find_if(states, [&](const Channel& state) { return place_of(state).first >= settled; });
    // A thief can put any time on a state, so a number that jumps gives one away too.
    auto suspect = first;
    while (suspect != states.end() && suspect->issued < *options_.stolen_since &&
           (suspect == first || suspect->sequence <= std::prev(suspect)->sequence + 1)) {
      ++suspect;
    }
    if (suspect == first) {
      fail(Fault::invalid, "the channel '{}' was made after that time; give a later one, or delete channels/{}", name,
           name);
    }
    return *std::prev(suspect);
  }

  Repo& repo_;
  const std::vector<Grant>& grants_;
  const RekeyOptions& options_;
};

}  // namespace

void delegate(std::vector<Grant>& grants, const Delegation& delegation, const SigningKey& root,
              const std::optional<SigningKey>& new_root) {
  if (!grants.empty() && grants.back().next_root != root.public_key()) {
    fail(Fault::untrusted, "that is not the root key that players trust now; give the one whose id is {}",
         grants.back().next_root.hex());
  }
  const SigningKey& signer = new_root ? *new_root : root;
  Grant grant{.repo = delegation.repo, .number = 1, .next_root = signer.public_key(), .expires = delegation.expires};
  if (!grants.empty())
    std::tie(grant.number, grant.last_theft) = std::pair(grants.back().number + 1, grants.back().last_theft);
  if (new_root) {
    append(grants, grant, root);
    ++grant.number;
  }
  if (delegation.after_theft) grant.last_theft = grant.number;
  grant.publishers = delegation.publishers;
  append(grants, grant, signer);
}

std::vector<Channel> rekey(Repo& repo, const std::vector<Grant>& grants, const SigningKey& key,
                           const RekeyOptions& options) {
  if (std::ranges::count(grants.back().publishers, key.public_key()) == 0) {
    fail(Fault::untrusted, "the newest grant does not name this key; give one that was a --publisher of it");
  }
  check_unexpired(grants.back());
  const Rekeying rekeying(repo, grants, options);
  const std::vector<std::string> names = repo.list("channels");
  if (const auto id = repo.read(kRepoIdObject); names.empty() && (!id || decode_repo_id(*id) != grants.back().repo)) {
    fail(Fault::invalid, "these grants are for another repo than {}; check the address", repo.address());
  }
  // Nothing changes unless every channel can.
  std::vector<Channel> channels;
  channels.reserve(names.size());
  for (const std::string& name : names) channels.push_back(rekeying.next_state(name, repo.read(channel_object(name))));
  if (options.dry_run) return channels;

  for (bool done = false; !done;) done = repo.swap(kGrantsObject, repo.read(kGrantsObject), encode_grants(grants));
  for (Channel& channel : channels) {
    for (bool done = false; !done;) {
      const std::optional<Bytes> before = repo.read(channel_object(channel.name));
      channel = rekeying.next_state(channel.name, before);
      done = replace_channel(repo, before, channel, key);
    }
  }
  return channels;
}

}  // namespace sprout::ops
