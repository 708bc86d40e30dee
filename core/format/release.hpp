#pragma once

#include "core/format/launch.hpp"
#include "core/format/manifest.hpp"
#include "core/format/peer_offer.hpp"

// The write-once documents of a repo, and the names of its objects.
namespace sprout {

// Marks a release whose files are another release, encrypted until a channel gives out the key.
struct Seal {
  std::string salt;              // hex; the key comes from it and the signing key
  Hash key_hash;                 // by which the key is known
  std::vector<Hash> bases;       // the releases whose players have files of their own to download ahead
  std::vector<PackId> borrowed;  // the repo's packs that the hidden release uses: keep them as long as this one

  bool operator==(const Seal&) const = default;
};

// One immutable published build.
struct Release {
  std::string name;  // the game's
  std::string version;
  Lookup lookup = Lookup::exact;
  TreeRoot manifest;
  Launches launch;
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t on_disk_files = 0;
  std::map<std::string, uint64_t> tags;    // the bytes under each
  std::vector<std::string> optional_tags;  // patterns of tags whose files are fetched only if the player picks them
  std::optional<Seal> seal;

  bool operator==(const Release&) const = default;
};

// The deltas from one older release, as chunks that each hold a table of them (core/format/patch.hpp).
struct PatchRef {
  std::string from_version;
  Hash from_release;
  std::vector<LocatedChunk> page_tables;   // deltas of the manifest's and the index's pages
  std::vector<LocatedChunk> chunk_tables;  // deltas of the files' chunks
  uint32_t recipe = 0;  // stands for the effort and transforms, by which a later publish may copy them; 0 if unknown
};

// How a release lies in packs. Repacking writes a new one.
struct Layout {
  Hash release;
  int64_t created = 0;  // milliseconds since 1970; ascends within a repo
  TreeRoot index;
  std::vector<LocatedChunk> dictionaries;
  bool traced = false;
  bool trees_in_boot_set = false;  // the whole manifest and index, rather than the pages that the boot set needs
  uint64_t boot_size = 0;          // on the wire
  uint64_t full_size = 0;
  std::vector<PatchRef> patches;
  // What `sprout-ops installer` takes from sprout.toml.
  uint64_t boot_budget = 0;
  std::optional<Hash> branding;
  std::optional<PeerOffer> peers;
};

// Names a release and one layout of it, with the hashes that prove them.
struct ReleaseRef {
  std::string version;
  Hash release;
  Hash layout;

  bool operator==(const ReleaseRef&) const = default;
};

// A version that has a build for each platform is one release for each, named VERSION~PLATFORM. A sealed one's name
// ends in ~sealed.
struct BuildName {
  std::string version;
  std::string platform;  // empty for a build that serves all
  bool sealed = false;
};
inline constexpr std::array<const char*, 2> kPlatforms = {"linux", "windows"};
BuildName split_build_name(std::string_view name);
std::string join_build_name(const BuildName& name);

Bytes encode(const Release& release);
Bytes encode(const Layout& layout);
Release decode_release(ByteView text);
Layout decode_layout(ByteView text);

// The repo's identity, which its channels' signatures cover.
Bytes encode_repo_id(const std::string& id);
std::string decode_repo_id(ByteView text);

inline constexpr const char* kRepoIdObject = "repo.json";
inline std::string channel_object(std::string_view name) { return fmt::format("channels/{}", name); }
inline std::string release_object(std::string_view version) { return fmt::format("releases/{}", version); }
inline std::string layout_folder(std::string_view version) { return fmt::format("layouts/{}", version); }
inline std::string layout_object(const ReleaseRef& ref) {
  return fmt::format("{}/{}", layout_folder(ref.version), ref.layout.hex());
}
inline std::string branding_object(const Hash& hash) { return fmt::format("branding/{}.bin", hash.hex()); }
inline std::string pack_object(const PackId& pack) { return fmt::format("packs/{}.bin", pack.hex()); }
// The Cache-Control header that a host should send with an object.
std::string cache_control(std::string_view object);

}  // namespace sprout
