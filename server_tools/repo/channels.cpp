#include "server_tools/repo/channels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/crypto/trust.hpp"
#include "core/path.hpp"
#include "core/units.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/channel_history.hpp"
#include "server_tools/repo/grants.hpp"

namespace sprout::ops {
namespace {

bool may_sign(const SigningKey& key, const SignedChannel& stored) {
  const std::vector<Grant>& grants = stored.channel.grants;
  return grants.empty() ? stored.signer == key.public_key()
                        : std::ranges::count(grants.back().publishers, key.public_key()) > 0;
}

}  // namespace

SignedChannel open_signed(ByteView object, const std::string& name, const std::string& where) {
  const std::string what = fmt::format("the channel '{}' in {}", name, where);
  const Envelope envelope = decode_envelope(object, what);
  if (!verify(envelope.key, envelope.text, envelope.signature)) {
    fail(Fault::corrupt, "{} does not match its signature; delete it, and the next change starts from its history",
         what);
  }
  const Channel claimed = decode_channel(envelope.text);
  if (claimed.name != name) {
    fail(Fault::invalid, "{} is a copy of '{}', which players refuse; delete it first", what, claimed.name);
  }
  Trust trust{.keys = {first_root(envelope, claimed)}};
  Channel channel = open_channel(envelope, name, trust);
  return {std::move(channel), trust.keys.back(), envelope.key, trust.keys.front()};
}

SignedChannel read_channel(const Repo& repo, const std::string& name) {
  check_object_name("channel name", name);
  if (const auto object = repo.read(channel_object(name))) return open_signed(*object, name, repo.address());
  const std::vector<std::string> names = repo.list("channels");
  fail(Fault::not_found, "{} has no channel '{}'; publish to it first{}", repo.address(), name,
       names.empty() ? "" : fmt::format(", or choose one of {}", fmt::join(names, ", ")));
}

std::vector<Channel> read_channels(const Repo& repo) {
  std::vector<Channel> channels;
  for (const std::string& name : repo.list("channels")) {
    if (auto stored = open_if_sound(repo.read(channel_object(name)), name)) channels.push_back(stored->channel);
  }
  for (Channel& channel : channels) settle(channel, unix_time());
  return channels;
}

std::string establish_repo_id(Repo& repo) {
  repo.write_once(kRepoIdObject, encode_repo_id(to_hex(random_bytes(16))));
  return decode_repo_id(repo.read(kRepoIdObject).value_or(""));
}

bool replace_channel(Repo& repo, const std::optional<Bytes>& before, Channel& channel, const SigningKey& key) {
  channel.issued = unix_time();
  channel.expires = channel.issued + channel.lifetime;
  if (!channel.grants.empty()) channel.expires = std::min(channel.expires, channel.grants.back().expires);
  const Bytes text = encode(channel);
  const Bytes object = encode(Envelope{key.public_key(), key.sign(text), text});
  // Its writer may have been killed before it did this.
  if (before) add_to_history(repo, channel.name, *before);
  if (!repo.swap(channel_object(channel.name), before, object)) return false;
  try {
    add_to_history(repo, channel.name, object);
  } catch (const Error&) {  // the change is made, so it must not be reported as failed; the next one records it
  }
  return true;
}

ChannelWriter::ChannelWriter(Repo& repo, std::string name, SigningKey key)
    : repo_(repo), name_(std::move(name)), key_(std::move(key)) {
  check_object_name("channel name", name_);
  read();
}

Channel ChannelWriter::read() const { return starting_point(repo_.read(channel_object(name_))); }

Channel ChannelWriter::starting_point(const std::optional<Bytes>& object) const {
  SignedChannel stored{{.name = name_}, {}, key_.public_key()};
  if (object) stored = open_signed(*object, name_, repo_.address());
  if (!object) stored.channel.grants = grants_for_channel(read_grants(repo_));
  // Anyone who can write to the repo can add to the history, under grants of their own that name this key.
  const auto is_genuine = [&](const SignedChannel& other) {
    if (object) return other.first_root == stored.first_root;
    return may_sign(key_, other) && (stored.channel.grants.empty() || other.channel.grants == stored.channel.grants);
  };
  // A channel that was deleted, or put back from a backup, goes on from the last number that its players may have seen.
  each_in_history(repo_, name_, object ? std::optional(place_of(stored.channel)) : std::nullopt,
                  [&](SignedChannel newer) {
                    if (!is_genuine(newer)) return true;
                    stored = std::move(newer);
                    return false;
                  });
  if (!may_sign(key_, stored)) {
    fail(Fault::untrusted,
         "the channel '{}' in {} is signed by another key, and its players would refuse this one; use {}", name_,
         repo_.address(),
         stored.channel.grants.empty() ? "the original key" : "a publishing key that 'sprout-ops keys' lists");
  }
  settle(stored.channel, unix_time());
  return std::move(stored.channel);
}

Channel ChannelWriter::change(const std::string& what, const std::function<void(Channel&)>& edit) {
  while (true) {
    const std::optional<Bytes> before = repo_.read(channel_object(name_));
    Channel channel = starting_point(before);
    if (!channel.grants.empty()) check_unexpired(channel.grants.back());
    ++channel.sequence;
    channel.change = what;
    edit(channel);
    require_live(channel);
    // A channel keeps the id that its players know, even if repo.json was lost.
    if (channel.repo.empty()) channel.repo = channel.grants.empty() ? establish_repo_id(repo_) : channel.grants[0].repo;
    if (replace_channel(repo_, before, channel, key_)) return channel;
  }
}

}  // namespace sprout::ops
