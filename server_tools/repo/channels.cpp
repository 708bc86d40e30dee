#include "server_tools/repo/channels.hpp"

#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout::ops {
namespace {

constexpr int64_t kLifetimeSeconds = int64_t{365} * 24 * 3600;

// Players take an announced release as live once its time has come, so it is.
Channel as_players_see(Channel channel) {
  if (channel.upcoming && channel.upcoming->live_at != 0 && channel.upcoming->live_at <= unix_time()) {
    channel.release = channel.upcoming->release;
    channel.upcoming.reset();
  }
  return channel;
}

}  // namespace

std::vector<Channel> read_channels(const Repo& repo) {
  std::vector<Channel> channels;
  for (const std::string& name : repo.list("channels")) {
    try {
      const Envelope envelope = decode_envelope(repo.read(channel_object(name)).value_or(""), name);
      channels.push_back(as_players_see(decode_channel(envelope.text)));
    } catch (const Error& error) {
      if (error.fault() != Fault::corrupt) throw;
    }
  }
  return channels;
}

std::string establish_repo_id(Repo& repo) {
  repo.write_once(kRepoIdObject, encode_repo_id(to_hex(random_bytes(16))));
  return decode_repo_id(repo.read(kRepoIdObject).value_or(""));
}

ChannelWriter::ChannelWriter(Repo& repo, std::string name, SigningKey key)
    : repo_(repo), name_(std::move(name)), key_(std::move(key)) {
  check_object_name("channel name", name_);
  if (const auto object = repo_.read(channel_object(name_))) open(*object);
}

Channel ChannelWriter::open(ByteView object) const {
  const std::string what = fmt::format("the channel '{}' in {}", name_, repo_.address());
  const Envelope envelope = decode_envelope(object, what);
  if (envelope.key != key_.public_key()) {
    fail(Fault::untrusted, "{} is signed by another key, and its players would refuse this one; use the original key",
         what);
  }
  if (!verify(envelope.key, envelope.text, envelope.signature)) {
    fail(Fault::corrupt, "{} does not match its signature; restore it from a backup", what);
  }
  Channel channel = decode_channel(envelope.text);
  if (channel.name != name_) {
    fail(Fault::invalid, "{} is a copy of '{}', which players refuse; delete it first", what, channel.name);
  }
  return as_players_see(std::move(channel));
}

Channel ChannelWriter::change(const std::function<void(Channel&)>& edit) {
  while (true) {
    const std::optional<Bytes> before = repo_.read(channel_object(name_));
    // A channel keeps the id that its players know, even if repo.json was lost.
    Channel channel = before ? open(*before) : Channel{.repo = establish_repo_id(repo_), .name = name_};
    ++channel.sequence;
    channel.issued = unix_time();
    channel.expires = channel.issued + kLifetimeSeconds;
    edit(channel);
    const Bytes text = encode(channel);
    if (repo_.swap(channel_object(name_), before, encode(Envelope{key_.public_key(), key_.sign(text), text}))) {
      return channel;
    }
  }
}

Channel ChannelWriter::go_live(const ReleaseRef& release, Update update) {
  return change([&](Channel& channel) {
    channel.release = release;
    if (update == Update::required) channel.required_sequence = channel.sequence;
    if (channel.upcoming && channel.upcoming->release.version == release.version) channel.upcoming.reset();
  });
}

Channel ChannelWriter::announce(const Upcoming& upcoming) {
  return change([&](Channel& channel) {
    if (channel.release.version.empty()) {
      fail(Fault::invalid, "the channel '{}' has no live release yet; promote one before announcing the next", name_);
    }
    if (channel.release.version == upcoming.release.version) {
      fail(Fault::invalid, "{} is live on '{}' already; announce another version", channel.release.version, name_);
    }
    channel.upcoming = upcoming;
  });
}

Channel ChannelWriter::list_servers(const std::vector<GameServer>& servers) {
  return change([&](Channel& channel) {
    if (channel.release.version.empty()) {
      fail(Fault::invalid, "the channel '{}' has no live release yet; publish one before listing its servers", name_);
    }
    channel.servers = servers;
  });
}

}  // namespace sprout::ops
