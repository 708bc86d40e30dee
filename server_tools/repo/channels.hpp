#pragma once

#include "core/crypto/signing.hpp"
#include "core/format/channel.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// A channel whose signature and grants agree with each other. Nothing here says whose they are.
struct SignedChannel {
  Channel channel;  // as signed; settle() gives it as players see it now
  PublicKey root;   // today's root key: what an installer is to trust
  PublicKey signer;
  PublicKey first_root;
};

SignedChannel open_signed(ByteView object, const std::string& name, const std::string& where);
// Fails, naming the channels that exist, if it is not one.
SignedChannel read_channel(const Repo& repo, const std::string& name);
// As players see them now. Those that cannot be read are left out.
std::vector<Channel> read_channels(const Repo& repo);

// The states that a channel has had, newest first, back to the one that was in force at `since`.
std::vector<Channel> read_history(const Repo& repo, const std::string& name, int64_t since = 0);

// The one way to change a channel. Each change takes the next sequence number, renews the expiry, is kept in the
// history, and is not lost to a racing writer.
class ChannelWriter {
 public:
  // Fails at once if this key may not change the channel.
  ChannelWriter(Repo& repo, std::string name, SigningKey key);

  // Edits, signs and swaps. `what` is the change's line in the history. `edit` runs again if another writer came first,
  // and may throw to change nothing. Fails if the channel is left with no live release.
  Channel change(const std::string& what, const std::function<void(Channel&)>& edit);
  // What a change would start from now.
  Channel read() const;

 private:
  Channel starting_point(const std::optional<Bytes>& object) const;

  Repo& repo_;
  std::string name_;
  SigningKey key_;
};

// The last step of a change: gives `channel` its times, signs it and puts it in place of `before`, if that is still
// there.
bool replace_channel(Repo& repo, const std::optional<Bytes>& before, Channel& channel, const SigningKey& key);

// The repo's id, which is made on first use.
std::string establish_repo_id(Repo& repo);

}  // namespace sprout::ops
