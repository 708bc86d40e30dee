#include "downloader/apply/staged_folders.hpp"

#include <unordered_set>

#include "core/files.hpp"
#include "downloader/apply/safe_list.hpp"

namespace sprout::downloader {
namespace {

// A staged path is longer than the final one, and must be within the system's limit too.
constexpr size_t kLongestWithFolder = kMaxPathSize / 2;

void keep_if_useful(const Site& site, const Journal& journal, size_t index, std::vector<bool>& kept) {
  const std::string staged = journal.staged(site, index);
  const std::optional<os::FileInfo> info = os::info(staged);
  if (!info || info->kind != journal.kind(index)) return remove_tree(staged);
  kept[index] = true;
  if (info->kind != os::FileKind::folder) return;
  for (const std::string& name : os::list(staged)) {
    const std::optional<size_t> inner = journal.files().find(join(journal.files().path(index), name));
    if (inner && journal.step(*inner) == Step::with_folder) {
      keep_if_useful(site, journal, *inner, kept);
    } else {
      remove_tree(join(staged, name));
    }
  }
}

}  // namespace

bool is_staged(const Journal& journal, size_t index) {
  return journal.step(index) >= Step::add && journal.kind(index) != os::FileKind::link;
}

void add_with_folders(Journal& journal) {
  ParentFinder parent_of_entry(journal.files());
  std::optional<std::vector<bool>> twins;
  for (size_t i = 0; i < journal.size(); ++i) {
    if (journal.step(i) != Step::add || !is_staged(journal, i)) continue;
    const std::optional<size_t> folder = parent_of_entry(i);
    if (!folder || !is_staged(journal, *folder) || journal.files().path(i).size() > kLongestWithFolder) continue;
    // Where names ignore case, twins in one folder would be written into one file.
    if (!twins) twins = case_twins(journal.files());
    if (!(*twins)[i]) journal.add_with_folder(i, *folder);
  }
}

std::vector<bool> keep_useful(const Site& site, const Journal& journal) {
  const std::vector<std::string> names = os::list(site.staging());
  std::unordered_set<std::string_view> earlier(names.begin(), names.end());
  std::vector<bool> kept(journal.size());
  for (size_t i = 0; i < journal.size() && !earlier.empty(); ++i) {
    if (!is_staged(journal, i) || journal.step(i) == Step::with_folder) continue;
    if (earlier.erase(name_of(journal.staged(site, i))) > 0) keep_if_useful(site, journal, i, kept);
  }
  for (const std::string_view name : earlier) remove_tree(join(site.staging(), name));
  return kept;
}

void check_names_differ(const Site& site, const Journal& journal) {
  ParentFinder parent_of_entry(journal.files());
  std::map<size_t, size_t> counts;  // by folder
  for (size_t i = 0; i < journal.size(); ++i) {
    if (journal.step(i) == Step::with_folder) ++counts[parent_of_entry(i).value()];
  }
  for (const auto& [folder, count] : counts) {
    if (count < 2 || os::list(journal.staged(site, folder)).size() >= count) continue;
    fail(Fault::invalid, "the disk of {} takes two names in the game's folder {} for one; install on another disk",
         site.root, journal.files().path(folder));
  }
}

}  // namespace sprout::downloader
