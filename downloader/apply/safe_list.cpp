#include "downloader/apply/safe_list.hpp"

#include <algorithm>

#include "core/hash_index.hpp"
#include "core/links.hpp"

namespace sprout::downloader {
namespace {

// Of the list of what stands in for links: a few links to folders of links would otherwise fill any disk.
constexpr uint64_t kMaxCopiesSize = 100'000'000;

std::optional<std::string> follow(const PlacedFiles& list, std::string_view path) {
  return follow_within(std::string(path), [&](const std::string& step) -> std::optional<std::string> {
    const std::optional<size_t> found = list.find(step);
    if (!found || list.head(*found).kind != os::FileKind::link) return std::nullopt;
    return std::string(list.head(*found).link_target);
  });
}

bool is_allowed(const Site& site, std::string_view path) {
  return is_placeable(path) && fold(take_name(path)) != name_of(site.own);
}

std::optional<std::string> objection(const PlacedFiles& list, const Site& site, size_t index, ParentFinder& parents) {
  const PlacedHead entry = list.head(index);
  if (!is_allowed(site, entry.path)) return "that is not a place for a game's files";
  if (index > 0 && list.path(index - 1) == entry.path) return "it is listed twice";
  if (!parent_of(entry.path).empty()) {
    const std::optional<size_t> folder = parents(index);
    if (!folder || list.head(*folder).kind != os::FileKind::folder) return "it does not lie in a folder";
  }
  if (entry.kind != os::FileKind::link) return std::nullopt;
  if (entry.link_target.empty() || entry.link_target.find('\0') != std::string::npos) return "its target is no path";
  const std::optional<std::string> target = follow(list, entry.path);
  if (!target || !(target->empty() || is_allowed(site, *target))) return "it is a link that leads out of the game";
  return std::nullopt;
}

class LinkCopier {
 public:
  LinkCopier(const PlacedFiles& list, const std::string& scratch_folder, const Tell& tell)
      : list_(list), tell_(tell), copies_(scratch_folder) {}

  PlacedFiles run() {
    for (size_t i = 0; i < list_.size(); ++i) copy(i, list_.path(i));
    return copies_.finish(list_.summary);
  }

 private:
  [[noreturn]] static void refuse(std::string_view path) {
    fail(Fault::invalid, "links cannot be made here, and copies in their place would be too many, at {}", path);
  }

  void copy(size_t index, std::string_view path) {
    PlacedEntry entry = list_[index];
    const bool is_link = entry.kind == os::FileKind::link;
    bytes_ += entry.chunks.size;
    if (is_link || !open_links_.empty()) listed_ += sizeof entry + path.size() + entry.chunks.bytes.size();
    if (copies_.size() == kMaxFiles || bytes_ > kMaxReleaseSize || path.size() > kMaxPathSize ||
        listed_ > kMaxCopiesSize) {
      refuse(path);
    }
    if (is_link) return copy_target(entry.path, path);
    entry.path = path;
    copies_.add(entry);
  }

  void copy_target(std::string_view link, std::string_view path) {
    const std::string target = follow(list_, link).value_or("");
    const std::optional<size_t> found = list_.find(target);
    open_links_.push_back(link);
    if (!found || std::ranges::any_of(open_links_, [&](std::string_view open) { return is_within(open, target); })) {
      tell_(
          fmt::format("Links cannot be made here, and {} leads to nothing that can be copied; it is left out.", path));
    } else {
      copy(*found, path);
      const std::string prefix = target + '/';
      for (size_t i = list_.lower_bound(prefix); i < list_.size() && list_.path(i).starts_with(prefix); ++i) {
        copy(i, join(path, list_.path(i).substr(prefix.size())));
      }
    }
    open_links_.pop_back();
  }

  const PlacedFiles& list_;
  const Tell& tell_;
  std::vector<std::string_view> open_links_;
  PlacedFilesWriter copies_;
  uint64_t bytes_ = 0;
  uint64_t listed_ = 0;
};

}  // namespace

std::vector<bool> case_twins(const PlacedFiles& list) {
  HashIndex folded;
  std::vector<bool> twins(list.size());
  for (uint32_t i = 0; i < list.size(); ++i) {
    const std::string path = fold(list.path(i));
    twins[i] = folded.add(checksum(path), i, [&](uint32_t other) { return fold(list.path(other)) == path; }) != i;
  }
  return twins;
}

void check_list(const PlacedFiles& list, const Site& site, std::string_view platform) {
  const std::vector<bool> twins = platform == "windows" ? case_twins(list) : std::vector<bool>();
  ParentFinder parents(list);
  for (size_t i = 0; i < list.size(); ++i) {
    const std::string_view path = list.path(i);
    if (const auto why = objection(list, site, i, parents)) {
      fail(Fault::corrupt, "the release holds {}, but {}; tell the game's publisher", path, *why);
    }
    if (platform != "windows") continue;
    // Split at '/' alone, so that a backslash is objected to.
    auto why = windows_objection(path.substr(path.rfind('/') + 1));
    if (twins[i]) why = "another name differs from it only in case";
    if (why) fail(Fault::invalid, "Windows cannot hold {}, as {}; tell the game's publisher", path, *why);
  }
}

PlacedFiles copy_links(const PlacedFiles& list, const std::string& scratch_folder, const Tell& tell) {
  return LinkCopier(list, scratch_folder, tell).run();
}

}  // namespace sprout::downloader
