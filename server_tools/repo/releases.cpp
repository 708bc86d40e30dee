#include "server_tools/repo/releases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/crypto/sha256.hpp"
#include "core/path.hpp"
#include "server_tools/repo/channels.hpp"

namespace sprout::ops {
namespace {

Bytes read_checked(const Repo& repo, const std::string& object, const std::string& hash) {
  std::optional<Bytes> bytes = repo.read(object);
  if (!bytes || sha256(*bytes).hex() != hash) {
    fail(Fault::corrupt, "{} is {}; restore it from a backup", join(repo.address(), object),
         bytes ? "damaged" : "missing");
  }
  return std::move(*bytes);
}

// Empty for a version whose publish did not finish.
std::optional<StoredRelease> find_newest(const Repo& repo, const std::string& version) {
  std::optional<ReleaseRef> newest;
  int64_t created = 0;
  for (const std::string& name : repo.list(layout_folder(version))) {
    const Layout layout = decode_layout(read_checked(repo, join(layout_folder(version), name), name));
    if (newest && layout.created < created) continue;
    newest = {version, layout.release, Hash::from(from_hex(name))};
    created = layout.created;
  }
  return newest ? std::optional(load_release(repo, *newest)) : std::nullopt;
}

}  // namespace

StoredRelease load_release(const Repo& repo, const ReleaseRef& ref) {
  return {ref, decode_release(read_checked(repo, release_object(ref.version), ref.release.hex())),
          decode_layout(read_checked(repo, layout_object(ref), ref.layout.hex()))};
}

StoredRelease load_release(const Repo& repo, const std::string& version) {
  check_object_name("version", version);
  if (auto found = find_newest(repo, version)) return std::move(*found);
  const std::vector<std::string> versions = repo.list("layouts");
  fail(Fault::not_found, "{} holds no version {}; publish it first{}", repo.address(), version,
       versions.empty() ? "" : fmt::format(", or choose one of {}", fmt::join(versions, ", ")));
}

std::vector<StoredRelease> recent_releases(const Repo& repo, size_t count, const std::string& version,
                                           const std::function<void(const std::string&, const Error&)>& skipped) {
  std::vector<StoredRelease> releases;
  for (const std::string& name : repo.list("layouts")) {
    try {
      if (auto found = find_newest(repo, name)) releases.push_back(std::move(*found));
    } catch (const Error& error) {
      if (error.fault() != Fault::corrupt) throw;
      skipped(name, error);
    }
  }
  std::ranges::stable_sort(releases, std::greater(), [](const StoredRelease& each) { return each.layout.created; });

  std::set<std::string> kept = {version};
  for (size_t i = 0; i < std::min(count, releases.size()); ++i) kept.insert(releases[i].ref.version);
  for (const Channel& channel : read_channels(repo)) {
    for (const ReleaseRef& named : named_releases(channel)) kept.insert(named.version);
  }
  std::erase_if(releases, [&](const StoredRelease& each) { return !kept.contains(each.ref.version); });
  return releases;
}

}  // namespace sprout::ops
