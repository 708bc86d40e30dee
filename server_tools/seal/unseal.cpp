#include "server_tools/seal/unseal.hpp"

#include "core/crypto/sealing.hpp"
#include "core/crypto/sha256.hpp"
#include "core/format/sealed.hpp"
#include "core/path.hpp"
#include "core/progress.hpp"
#include "server_tools/repo/offers.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kChunksAtOnce = 256;

void write_objects(const Repo& repo, const StoredRelease& sealed, const Hash& key, Repo& into) {
  const ReleaseReader reader(repo, sealed.release, sealed.layout);
  const std::optional<Entry> entry = reader.manifest().find(kSealedObjects);
  if (!entry) fail(Fault::corrupt, "{} hides no release; publish it again", sealed.ref.version);
  const std::vector<LocatedChunk> chunks = reader.locate(*entry);
  Progress progress("Unsealing", entry->size());
  SealedFile file(key, kSealedObjects);
  for (size_t i = 0; i < chunks.size(); i += kChunksAtOnce) {
    const Bytes bytes = reader.read_joined(std::span(chunks).subspan(i, std::min(kChunksAtOnce, chunks.size() - i)));
    file.open(bytes, [&](ByteView record) {
      BinaryReader in(record, "a sealed release");
      const std::string name(in.counted());
      in.require(is_canonical(name) && name.find_first_of("\\:") == std::string::npos);
      into.write_once(name, in.rest());
    });
    progress.advance(bytes.size());
  }
}

}  // namespace

std::vector<Hash> unseal(const Repo& repo, const std::string& version, const SigningKey& key, Repo& into) {
  std::vector<Hash> keys;
  std::vector<std::pair<StoredRelease, Hash>> closed;
  for (const std::string& platform : build_platforms()) {
    const std::string name = join_build_name({version, platform, true});
    if (!has_build(repo, name)) continue;
    StoredRelease sealed = load_release(repo, name);
    into.claim({layout_object(sealed.ref)});  // and so the packs that it borrows
    const Seal seal = sealed.release.seal.value_or(Seal());
    const Hash seal_key = derive_seal_key(key, name, seal.salt);
    const bool fits = sha256(seal_key.view()) == seal.key_hash;
    if (fits) keys.push_back(seal_key);
    if (has_build(repo, join_build_name({version, platform}))) continue;
    if (!fits) {
      fail(Fault::untrusted,
           "{} was sealed with another signing key; promote it with --sealed-with and that key, or publish the build "
           "under a new version",
           version);
    }
    closed.emplace_back(std::move(sealed), seal_key);
  }
  // Nothing is revealed unless all of it can be.
  for (const auto& [sealed, seal_key] : closed) write_objects(repo, sealed, seal_key, into);
  return keys;
}

}  // namespace sprout::ops
