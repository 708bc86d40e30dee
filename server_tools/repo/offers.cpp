#include "server_tools/repo/offers.hpp"

#include "core/byte_order_mark.hpp"

#include <algorithm>

#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/format/notes.hpp"
#include "server_tools/repo/releases.hpp"

namespace sprout::ops {
namespace {

std::string latest_notes_object(const std::string& version) { return fmt::format("notes/{}/latest", version); }

}  // namespace

std::vector<std::string> build_platforms() {
  std::vector<std::string> platforms = {""};
  platforms.insert(platforms.end(), kPlatforms.begin(), kPlatforms.end());
  return platforms;
}

bool has_build(const Repo& repo, const std::string& name) { return !repo.list(layout_folder(name)).empty(); }

bool could_update(const std::string& from, const std::string& to) {
  const BuildName held = split_build_name(from);
  const std::string platform = split_build_name(to).platform;
  return !held.sealed && (held.platform.empty() || platform.empty() || held.platform == platform);
}

Offer load_offer(const Repo& repo, const std::string& version) {
  check_object_name("version", version);
  if (const std::string whole = split_build_name(version).version; whole != version) {
    fail(Fault::invalid, "{} is one build of version {}, whose builds move together; name the version", version, whole);
  }
  Offer offer{version};
  for (const std::string& platform : build_platforms()) {
    for (const bool sealed : {false, true}) {
      const std::string name = join_build_name({version, platform, sealed});
      if (!has_build(repo, name)) continue;
      offer.builds.push_back(load_release(repo, name).ref);
      break;
    }
  }
  if (offer.builds.empty()) offer.builds = {load_release(repo, version).ref};  // which fails, listing the versions
  if (const auto latest = repo.read(latest_notes_object(version))) offer.notes = Hash::from(from_hex(*latest));
  return offer;
}

void require_as_signed(const Offer& offer, const std::vector<ReleaseRef>& signed_builds) {
  for (const ReleaseRef& known : signed_builds) {
    const auto build = std::ranges::find(offer.builds, known.version, &ReleaseRef::version);
    if (build == offer.builds.end() || build->release == known.release) continue;
    fail(Fault::untrusted, "the repo's {} is not the release that the channel signed; find out who replaced it",
         known.version);
  }
}

std::vector<std::string> platforms_left_out(const Offer& before, const Offer& after) {
  std::vector<std::string> left_out;
  for (const char* platform : kPlatforms) {
    if (before.build_for(platform) != nullptr && after.build_for(platform) == nullptr) left_out.emplace_back(platform);
  }
  return left_out;
}

std::string read_notes_file(const std::string& path) {
  const Bytes file = read_file(path, kMaxNotesSize);
  const ByteView bytes = without_byte_order_mark(file);
  if (!is_utf8(bytes) || bytes.find('\0') != Bytes::npos) {
    fail(Fault::invalid, "the notes in {} are not UTF-8 text; save them as that", path);
  }
  std::string text;
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (bytes.compare(i, 2, "\r\n") != 0) text += bytes[i] == '\r' ? '\n' : bytes[i];
  }
  text.erase(text.find_last_not_of(" \t\n") + 1);
  if (text.empty()) fail(Fault::invalid, "the notes in {} are empty; write some, or leave out --notes", path);
  return text;
}

void store_notes(Repo& repo, const std::string& version, const std::string& text) {
  const Hash hash = sha256(text);
  repo.write_once(notes_object(version, hash), text);
  const std::string latest = latest_notes_object(version);
  for (bool stored = false; !stored;) stored = repo.swap(latest, repo.read(latest), hash.hex());
}

}  // namespace sprout::ops
