#include "core/format/release.hpp"

#include "core/format/bounds.hpp"
#include "core/format/json.hpp"
#include "core/units.hpp"

namespace sprout {
namespace {

constexpr int kFormat = 1;
constexpr size_t kMaxTorrentTables = 200;  // each lists about 800 packs

// What players would refuse is not published.
Bytes readable(Bytes text, std::string_view what) {
  if (text.size() > kMaxDocumentSize || count_json_values(text) > kMaxJsonValues) {
    fail(Fault::invalid, "{} would pass {} or {} values; use fewer tags, or a lower delta_releases", what,
         format_size(kMaxDocumentSize), kMaxJsonValues);
  }
  return text;
}

}  // namespace

// As hex of the binary form: short, and read with the same bounds.
void to_json(Json& json, const LocatedChunk& located) {
  BinaryWriter out;
  write_chunk_ref(out, located.chunk);
  write_location(out, located.location);
  json = to_hex(out.view());
}

void from_json(const Json& json, LocatedChunk& located) {
  const Bytes bytes = from_hex(json.get<std::string>());
  BinaryReader in(bytes, "a chunk's address");
  located = {read_chunk_ref(in), read_location(in)};
}

NLOHMANN_JSON_SERIALIZE_ENUM(Lookup, {{Lookup::exact, "exact"}, {Lookup::windows, "windows"}})
SPROUT_JSON(ChunkRef, hash, size)
SPROUT_JSON(PageRef, chunk, part, offset, wire_size)
SPROUT_JSON(TreeRoot, page, parts, wire_size)
SPROUT_JSON(Prerequisite, command, ok_codes)
SPROUT_JSON(Launch, command, mount, env, prerequisites, login)
SPROUT_JSON(Seal, salt, key_hash, bases, borrowed)
SPROUT_JSON(Release, name, version, lookup, manifest, launch, files, bytes, on_disk_files, tags, optional_tags, seal)
SPROUT_JSON(PatchRef, from_version, from_release, page_tables, chunk_tables, recipe)
SPROUT_JSON(Discovery, trackers, seeds, lan)
SPROUT_JSON(PeerOffer, discovery, tables)
SPROUT_JSON(Layout, release, created, index, dictionaries, traced, trees_in_boot_set, boot_size, full_size, patches,
            boot_budget, branding, peers)

BuildName split_build_name(std::string_view name) {
  const auto take = [&](std::string_view word) {
    const bool found = name.size() > word.size() + 1 && name.ends_with(fmt::format("~{}", word));
    if (found) name.remove_suffix(word.size() + 1);
    return found;
  };
  BuildName parts{.sealed = take("sealed")};
  for (const char* platform : kPlatforms) {
    if (parts.platform.empty() && take(platform)) parts.platform = platform;
  }
  parts.version = name;
  return parts;
}

std::string join_build_name(const BuildName& name) {
  return name.version + (name.platform.empty() ? "" : "~" + name.platform) + (name.sealed ? "~sealed" : "");
}

Bytes encode(const Release& release) { return readable(encode_document(release, kFormat), "the release"); }
Bytes encode(const Layout& layout) { return readable(encode_document(layout, kFormat), "the release's layout"); }

Release decode_release(ByteView text) {
  check_json_size(text, "the release");
  auto release = decode_document<Release>(text, kFormat, "the release");
  if (release.files > kMaxFiles || release.bytes > kMaxReleaseSize) {
    fail(Fault::invalid, "the release passes the limit of {} files or {}; tell the game's publisher", kMaxFiles,
         format_size(kMaxReleaseSize));
  }
  return release;
}

Layout decode_layout(ByteView text) {
  check_json_size(text, "the release's layout");
  auto layout = decode_document<Layout>(text, kFormat, "the release's layout");
  if (layout.dictionaries.size() > kMaxLayoutDictionaries) {
    fail(Fault::corrupt, "the release's layout passes the limit of {} dictionaries", kMaxLayoutDictionaries);
  }
  if (layout.peers && layout.peers->tables.size() > kMaxTorrentTables) {
    fail(Fault::corrupt, "the release's layout passes the limit of {} tables of torrents", kMaxTorrentTables);
  }
  return layout;
}

struct RepoId {
  std::string id;
};
SPROUT_JSON(RepoId, id)

Bytes encode_repo_id(const std::string& id) { return encode_document(RepoId{id}, kFormat); }
std::string decode_repo_id(ByteView text) {
  check_json_size(text, kRepoIdObject);
  return decode_document<RepoId>(text, kFormat, kRepoIdObject).id;
}

std::string cache_control(std::string_view object) {
  const bool written_once = object.starts_with("packs/") || object.starts_with("layouts/") ||
                            object.starts_with("releases/") || object.starts_with("branding/") ||
                            (object.starts_with("notes/") && !object.ends_with("/latest"));
  // A Content-Encoding added on the way would break ranges.
  if (written_once) return "public, max-age=31536000, immutable, no-transform";
  // Long enough for a CDN to absorb every player's check, and short enough for an emergency rollback.
  if (object.starts_with("channels/")) return "public, max-age=10, must-revalidate, no-transform";
  return "no-cache, no-transform";
}

}  // namespace sprout
