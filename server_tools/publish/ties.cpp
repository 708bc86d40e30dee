#include "server_tools/publish/ties.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/config/fields.hpp"
#include "core/config/rules.hpp"
#include "core/format/ties.hpp"
#include "core/glob.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

using SharedList = std::shared_ptr<const TieList>;

constexpr size_t kMaxCopied = 4;  // a pattern with more files than this is a list of its own, which others refer to

// The build's files in the order of their paths, so that a pattern looks only at those which start as it does.
class FileIndex {
 public:
  explicit FileIndex(const Build& build) : build_(build), paths_(build.entries.size()) {
    for (size_t i = 0; i < paths_.size(); ++i) paths_[i] = {comparable(build.entries[i].path, build.lookup), i};
    std::ranges::sort(paths_);
  }

  std::vector<std::string> matching(const std::string& glob) const {
    std::string start = glob.substr(0, glob.find_first_of("*?"));
    if (start.ends_with('/')) start.pop_back();  // "name/**" also matches a file of that name
    std::vector<std::string> found;
    const auto take = [&](const auto& item) {
      const EntryDraft& entry = build_.entries[item.second];
      if (entry.kind == os::FileKind::file && glob_matches(glob, item.first)) found.push_back(entry.path);
    };
    auto next = std::ranges::lower_bound(paths_, std::pair(start, size_t{0}));
    if (glob == start + "/**") {
      if (next != paths_.end()) take(*next);
      next = std::ranges::lower_bound(paths_, std::pair(start += '/', size_t{0}));
    }
    for (; next != paths_.end() && next->first.starts_with(start); ++next) take(*next);
    return found;
  }

 private:
  const Build& build_;
  std::vector<std::pair<std::string, size_t>> paths_;
};

class NeedsResolver {
 public:
  explicit NeedsResolver(const Build& build) : build_(build), index_(build) {}

  SharedList needs_of(size_t entry) {
    const std::string& path = build_.entries[entry].path;
    std::set<SharedList, ByName> patterns;
    for (const Rule* rule : build_.sources[entry].needs) {
      for (const std::string& typed : rule->needs) patterns.insert(files_of(fill_in(typed, path), *rule));
    }
    TieList list{.name = "n" + path};
    for (const SharedList& files : patterns) {
      if (files->paths.size() > kMaxCopied) {
        list.lists.push_back(files);
      } else {
        std::ranges::remove_copy(files->paths, std::back_inserter(list.paths), path);
      }
    }
    if (list.paths.empty() && list.lists.size() < 2) return list.lists.empty() ? nullptr : list.lists[0];
    return std::make_shared<const TieList>(std::move(list));
  }

  const std::vector<std::string>& unmatched() const { return unmatched_; }

 private:
  struct ByName {
    bool operator()(const SharedList& one, const SharedList& other) const { return one->name < other->name; }
  };

  const SharedList& files_of(const std::string& pattern, const Rule& rule) {
    const std::string glob = canonical(pattern) ? comparable(glob_of(pattern), build_.lookup) : pattern;
    SharedList& files = by_glob_[glob];
    if (files) return files;
    files = std::make_shared<const TieList>(TieList{"p" + glob, index_.matching(glob)});
    if (files->paths.empty()) unmatched_.push_back(fmt::format("{}: {}", rule.origin, pattern));
    return files;
  }

  const Build& build_;
  FileIndex index_;
  std::unordered_map<std::string, SharedList> by_glob_;
  std::vector<std::string> unmatched_;
};

void resolve_needs(Build& build, Notices& notices) {
  if (std::ranges::all_of(build.sources, [](const Source& source) { return source.needs.empty(); })) return;
  NeedsResolver resolver(build);
  for (size_t i = 0; i < build.entries.size(); ++i) build.entries[i].needs = resolver.needs_of(i);
  if (resolver.unmatched().empty()) return;
  notices.warn("these needs match no file in the release, where paths start at the top of the build:" +
               indented_list(resolver.unmatched()));
}

void resolve_groups(Build& build) {
  std::map<std::string, std::vector<size_t>> groups;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    const Rule* rule = build.sources[i].group;
    const std::string name = rule != nullptr ? fill_in(rule->group.value_or(""), build.entries[i].path) : "";
    if (name.empty()) continue;
    std::vector<size_t>& members = groups[comparable(name, build.lookup)];
    members.push_back(i);
    if (members.size() > kMaxGroupSize) {
      fail(Fault::invalid, "{}: the group '{}' passes the limit of {} files; make several, as with group = \"{{dir}}\"",
           rule->origin, name, kMaxGroupSize);
    }
  }
  for (const auto& [name, members] : groups) {
    if (members.size() < 2) continue;
    const auto list = std::make_shared<TieList>(TieList{"g" + build.entries[members[0]].path});
    for (const size_t member : members) {
      list->paths.push_back(build.entries[member].path);
      build.entries[member].group = list;
    }
  }
}

void pass_on_priorities(Build& build, const Config& config) {
  TiedEntries tied(build);
  for (const Priority priority : {Priority::boot, Priority::high, Priority::normal, Priority::low}) {
    for (size_t i = 0; i < build.entries.size(); ++i) {
      const EntryDraft& entry = build.entries[i];
      if (entry.priority != priority || (!entry.needs && !entry.group) || is_optional(entry, config)) continue;
      for (const size_t other : tied.more_for(i)) {
        build.entries[other].priority = std::min(build.entries[other].priority, priority);
      }
    }
  }
}

}  // namespace

void tie_files(Build& build, const Config& config, Notices& notices) {
  resolve_needs(build, notices);
  resolve_groups(build);
  pass_on_priorities(build, config);
}

std::vector<size_t> TiedEntries::more_for(size_t entry) {
  std::vector<size_t> found;
  std::vector<const TieList*> left;
  const auto queue = [&](const SharedList& list) {
    if (list && lists_.insert(list.get()).second) left.push_back(list.get());
  };
  const auto queue_ties = [&](size_t of) {
    queue(build_.entries[of].needs);
    queue(build_.entries[of].group);
  };
  for (queue_ties(entry); !left.empty();) {
    const TieList& list = *left.back();
    left.pop_back();
    std::ranges::for_each(list.lists, queue);
    for (const std::string& path : list.paths) {
      const size_t other = build_.find(path).value();
      if (entries_.insert(other).second) queue_ties(found.emplace_back(other));
    }
  }
  return found;
}

}  // namespace sprout::ops
