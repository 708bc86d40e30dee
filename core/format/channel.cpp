#include "core/format/channel.hpp"

#include "core/format/release_json.hpp"
#include "core/format/servers_json.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kKeyLabel = "sprout-signed-by ";
constexpr std::string_view kSignatureLabel = "\ned25519 ";

}  // namespace

SPROUT_JSON(Upcoming, release, live_at)
SPROUT_JSON(Channel, repo, name, sequence, issued, expires, release, required_sequence, upcoming, servers)

Bytes encode(const Channel& channel) { return encode_document(channel, kFormat); }

Channel decode_channel(ByteView text) {
  auto channel = decode_document<Channel>(text, kFormat, "the channel");
  check_object_name("version", channel.release.version);
  if (channel.upcoming) check_object_name("version", channel.upcoming->release.version);
  return channel;
}

Bytes encode(const Envelope& envelope) {
  return fmt::format("{}{}{}{}\n{}", kKeyLabel, envelope.key.hex(), kSignatureLabel, to_hex(envelope.signature),
                     envelope.text);
}

Envelope decode_envelope(ByteView bytes, std::string_view what) {
  if (!bytes.starts_with(kKeyLabel)) {
    fail(Fault::corrupt, "{} is not Sprout's; check the address, or sign in to the network if it asks for that", what);
  }
  const std::string name(what);
  BinaryReader in(bytes.substr(kKeyLabel.size()), name.c_str());
  Envelope envelope{.key = Digest<32>::from(from_hex(in.raw(64)))};
  in.require(in.raw(kSignatureLabel.size()) == kSignatureLabel);
  envelope.signature = from_hex(in.raw(128));
  in.require(in.raw(1) == "\n");
  envelope.text = in.rest();
  return envelope;
}

}  // namespace sprout
