#include "server_tools/repo/releases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/crypto/sha256.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "server_tools/repo/channels.hpp"

namespace sprout::ops {
namespace {

Bytes checked(const Repo& repo, const std::string& object, std::optional<Bytes> bytes, const Hash& hash) {
  if (!bytes || sha256(*bytes) != hash) {
    fail(Fault::corrupt, "{} is {}; restore it from a backup", join(repo.address(), object),
         bytes ? "damaged" : "missing");
  }
  return std::move(*bytes);
}

Bytes read_checked(const Repo& repo, const std::string& object, const Hash& hash) {
  return checked(repo, object, repo.read(object), hash);
}

std::optional<StoredRelease> load_newest(const Repo& repo, std::span<const ListedLayout> layouts) {
  std::optional<StoredRelease> newest;
  for (const ListedLayout& listed : layouts) {
    std::optional<StoredRelease> found = load_listed(repo, listed);
    if (found && (!newest || found->layout.created >= newest->layout.created)) newest = std::move(found);
  }
  return newest;
}

// Each version in its newest layout.
std::vector<StoredRelease> load_all(const Repo& repo,
                                    const std::function<void(const std::string&, const Error&)>& skipped) {
  std::vector<std::vector<ListedLayout>> versions;
  for (ListedLayout& listed : list_layouts(repo)) {
    if (versions.empty() || versions.back()[0].version != listed.version) versions.emplace_back();
    versions.back().push_back(std::move(listed));
  }
  std::vector<std::optional<StoredRelease>> loaded(versions.size());
  std::vector<std::optional<Error>> errors(versions.size());
  const auto load = [&](size_t i) {
    try {
      loaded[i] = load_newest(repo, versions[i]);
    } catch (const Error& error) {
      if (error.fault() != Fault::corrupt) throw;
      errors[i] = error;
    }
  };
  parallel_for(versions.size(), load, kRequestsAtOnce);
  std::vector<StoredRelease> releases;
  for (size_t i = 0; i < versions.size(); ++i) {
    if (std::optional<StoredRelease>& found = loaded[i]) releases.push_back(std::move(*found));
    if (const std::optional<Error>& error = errors[i]) skipped(versions[i][0].version, *error);
  }
  return releases;
}

}  // namespace

std::vector<ListedLayout> list_layouts(const Repo& repo, const std::string& version) {
  std::vector<ListedLayout> layouts;
  for (const StoredObject& object : repo.inventory(version.empty() ? "layouts" : layout_folder(version))) {
    const std::string_view name = name_of(object.name);
    const std::string whose(name_of(parent_of(object.name)));
    const bool is_hash =
        name.size() == 2 * sizeof(Hash) && name.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_hash && parent_of(object.name) == layout_folder(whose))
      layouts.push_back({object, whose, Hash::from(from_hex(name))});
  }
  std::ranges::sort(layouts, [](const auto& a, const auto& b) { return a.object.name < b.object.name; });
  return layouts;
}

std::vector<std::string> list_versions(const Repo& repo) {
  std::set<std::string> versions;
  for (const ListedLayout& listed : list_layouts(repo)) versions.insert(listed.version);
  return {versions.begin(), versions.end()};
}

std::optional<StoredRelease> load_listed(const Repo& repo, const ListedLayout& listed) {
  std::optional<Bytes> text = repo.read(listed.object.name);
  if (!text) return std::nullopt;
  Layout layout = decode_layout(checked(repo, listed.object.name, std::move(text), listed.hash));
  const ReleaseRef ref{listed.version, layout.release, listed.hash};
  return StoredRelease{ref, decode_release(read_checked(repo, release_object(ref.version), ref.release)),
                       std::move(layout)};
}

StoredRelease load_release(const Repo& repo, const ReleaseRef& ref) {
  return {ref, decode_release(read_checked(repo, release_object(ref.version), ref.release)),
          decode_layout(read_checked(repo, layout_object(ref), ref.layout))};
}

StoredRelease load_release(const Repo& repo, const std::string& version) {
  check_object_name("version", version);
  if (auto found = load_newest(repo, list_layouts(repo, version))) return std::move(*found);
  const std::vector<std::string> versions = list_versions(repo);
  const char* remedy =
      repo.size_of(release_object(version)) ? "gc has removed it, so publish it again" : "publish it first";
  fail(Fault::not_found, "{} holds no version {}; {}{}", repo.address(), version, remedy,
       versions.empty() ? "" : fmt::format(", or choose one of {}", fmt::join(versions, ", ")));
}

std::vector<StoredRelease> recent_releases(const Repo& repo, size_t count, const std::string& version,
                                           const std::function<void(const std::string&, const Error&)>& skipped) {
  std::vector<StoredRelease> releases = load_all(repo, skipped);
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
