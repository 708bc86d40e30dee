#include "core/crypto/trust.hpp"

#include <algorithm>

namespace sprout {
namespace {

void check_signer(const PublicKey& signer, const Channel& channel, const std::string& name, const Trust& trust) {
  const std::optional<Grant> claimed = channel.grants.empty() ? std::nullopt : std::optional(channel.grants.back());
  if (trust.grant && (!claimed || claimed->number < trust.grant->number)) {
    fail(Fault::untrusted, "the channel '{}' is signed by another key, or under keys since replaced; try again later",
         name);
  }
  const bool allowed =
      trust.grant ? std::ranges::count(trust.grant->publishers, signer) > 0 : signer == trust.keys.back();
  if (!allowed || claimed != trust.grant) {
    fail(Fault::untrusted,
         "the channel '{}' is signed by another key than the trusted one; check the address and the key", name);
  }
}

}  // namespace

void follow_grants(const std::vector<Grant>& grants, Trust& trust) {
  for (const Grant& grant : grants) {
    if (grant.root != trust.keys.back() || (trust.grant && grant.number <= trust.grant->number)) continue;
    if (!verify(grant.root, signed_part(grant), from_hex(grant.signature))) {
      fail(Fault::untrusted, "the signature of the list of keys is wrong: it was damaged or altered");
    }
    if (!trust.repo.empty() && grant.repo != trust.repo) {
      fail(Fault::untrusted, "the list of keys belongs to another repo than the one that this game came from");
    }
    if (grant.next_root != grant.root) trust.keys.push_back(grant.next_root);
    trust.repo = grant.repo;
    trust.grant = grant;
    // A thief may have signed a huge number. No older channel passes in any case, as it lacks this grant.
    trust.sequences.clear();
  }
}

Channel open_channel(const Envelope& envelope, const std::string& name, Trust& trust) {
  if (!verify(envelope.key, envelope.text, envelope.signature)) {
    fail(Fault::untrusted, "the signature of the channel '{}' is wrong: it was damaged or altered", name);
  }
  if (trust.keys.empty()) fail(Fault::untrusted, "no key is trusted to sign the channel '{}'", name);
  Channel channel = decode_channel(envelope.text);
  follow_grants(channel.grants, trust);
  check_signer(envelope.key, channel, name, trust);
  if (channel.name != name) {
    fail(Fault::untrusted, "the server sent the channel '{}' in place of '{}'", channel.name, name);
  }
  if (!trust.repo.empty() && channel.repo != trust.repo) {
    fail(Fault::untrusted, "the channel '{}' belongs to another repo than the one that this game came from", name);
  }
  if (const auto seen = trust.sequences.find(name); seen != trust.sequences.end() && channel.sequence < seen->second) {
    fail(Fault::untrusted, "the server sent an older channel (number {}) than one seen before ({}); try again later",
         channel.sequence, seen->second);
  }
  trust.repo = channel.repo;
  trust.sequences[name] = channel.sequence;
  if (trust.grant) channel.expires = std::min(channel.expires, trust.grant->expires);
  return channel;
}

PublicKey first_root(const Envelope& envelope, const Channel& channel) {
  return channel.grants.empty() ? envelope.key : channel.grants.front().root;
}

}  // namespace sprout
