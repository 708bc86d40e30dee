#include "server_tools/publish/scan.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>

#include "core/config/rules.hpp"
#include "core/format/bounds.hpp"
#include "core/format/placed_files.hpp"
#include "core/links.hpp"
#include "core/path.hpp"
#include "core/units.hpp"
#include "server_tools/publish/listings.hpp"

namespace sprout::ops {
namespace {

using Kind = os::FileKind;

// What `sprout play --record` makes beside a trace.
constexpr const char* kPlayerFilesSuffix = ".player-files";
constexpr const char* kMountSuffix = ".mount";

constexpr size_t kMaxPatternWarnings = 20;
constexpr size_t kFoldersAtOnce = 100;

// In place, as a second copy of a million entries would be the peak of a publish's memory.
void sort_by_key(Build& build) {
  std::vector<Bytes> keys;
  keys.reserve(build.entries.size());
  for (const EntryDraft& entry : build.entries) keys.push_back(entry_key(entry.path, build.lookup));
  std::vector<size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](size_t a, size_t b) { return keys[a] < keys[b]; });
  for (size_t first = 0; first < order.size(); ++first) {
    size_t at = first;
    for (; order[at] != first; at = std::exchange(order[at], at)) {
      std::swap(build.entries[at], build.entries[order[at]]);
      std::swap(build.sources[at], build.sources[order[at]]);
    }
    order[at] = at;
  }
}

// A tree whose own links are kept: the build, or a folder that a followed link leads to.
struct Origin {
  std::string root;     // on this machine
  std::string shipped;  // its path in the release
  const Origin* outer = nullptr;

  std::string below(std::string_view path) const {
    return std::string(path.substr(std::min(path.size(), shipped.empty() ? 0 : shipped.size() + 1)));
  }
  std::string locate(std::string_view path) const { return join(root, below(path)); }
};

class Scanner {
 public:
  Scanner(const Config& config, const ScanOptions& options, Notices& notices)
      : config_(config), options_(options), notices_(notices), rules_(config) {
    if (!options.config_file.empty()) settings_.insert(os::absolute(options.config_file));
    for (const Rule& rule : config.rules) {
      if (!rule.table.empty()) settings_.insert(os::absolute(rule.table));
    }
    for (const std::string& trace : options.traces) {
      // If the trace is a link, both its ends.
      const std::string named = join(os::absolute(join(parent_of(trace), ".")), name_of(trace));
      for (const std::string& path : {named, os::absolute(trace)}) {
        recordings_.insert({path, path + kPlayerFilesSuffix, path + kMountSuffix});
      }
    }
  }

  Build scan(const std::string& root) {
    scan_tree({root, ""});
    if (!refusals_.empty()) fail(Fault::invalid, "cannot publish {}:{}", root, indented_list(refusals_));
    if (const std::vector<std::string> unmatched = rules_.unmatched(); unmatched.size() > kMaxPatternWarnings) {
      notices_.warn("many patterns cover no file:" + indented_list(unmatched));
    } else {
      for (const std::string& message : unmatched) notices_.warn(message);
    }
    build_.root = root;
    build_.lookup = config_.lookup;
    sort_by_key(build_);
    return std::move(build_);
  }

 private:
  template <class... Args>
  void refuse(std::string_view path, fmt::format_string<Args...> format, Args&&... args) {
    refusals_.push_back(fmt::format("{}: {}", path, fmt::format(format, std::forward<Args>(args)...)));
  }

  void scan_tree(const Origin& origin) {
    if (!options_.key_file.empty() && is_within(os::absolute(options_.key_file), origin.root)) {
      return refuse(options_.key_file, "the signing key lies in the build, where players would get it; move it out");
    }
    if (options_.repo_folder && is_within(*options_.repo_folder, origin.root)) {
      return refuse(*options_.repo_folder, "the repo lies in the build; keep it outside");
    }
    scan_below(origin, origin.shipped);
  }

  // Breadth first, so that many folders are listed at once.
  void scan_below(const Origin& origin, const std::string& top) {
    for (std::deque<std::string> folders = {top}; !folders.empty();) {
      std::vector<std::string> locations(std::min(folders.size(), kFoldersAtOnce));
      for (size_t i = 0; i < locations.size(); ++i) locations[i] = origin.locate(folders[i]);
      for (const Listing& listing : list_folders(locations)) {
        scan_folder(origin, folders.front(), listing, folders);
        folders.pop_front();
      }
    }
  }

  void scan_folder(const Origin& origin, const std::string& folder, const Listing& listing,
                   std::deque<std::string>& folders) {
    std::unordered_map<std::string, std::string_view> folded;
    for (const auto& [name, info] : listing) {
      const std::string path = join(folder, name);
      if (path == kConfigName || !scan_entry(origin, path, info, folders)) continue;
      if (!targets_windows() && config_.lookup == Lookup::exact) continue;
      if (const auto [other, is_new] = folded.emplace(fold(name), name); !is_new) {
        refuse(path, "differs from {} only in case or Unicode form, which Windows does not tell apart; rename one",
               join(folder, other->second));
      }
    }
  }

  // Returns whether the path is shipped. A folder that is still to be scanned joins `folders`.
  bool scan_entry(const Origin& origin, const std::string& path, std::optional<os::FileInfo> info,
                  std::deque<std::string>& folders) {
    if (path.size() > kMaxPathSize) {
      refuse(path, "the path is longer than {} bytes; shorten it", kMaxPathSize);
      return false;
    }
    const std::string location = origin.locate(path);
    Treatment treatment = rules_.apply(path, [&] { return !recordings_.contains(location) && is_folder(location); });
    if (treatment.exclude ? !holds_exception(origin, path, treatment) : withholds(path, location)) return false;
    if (!info) info = os::info(location);
    if (!info) fail(Fault::invalid, "{} vanished while it was being published; publish again", location);

    const bool follow = info->kind == Kind::link && leaves(origin, path);
    if (follow) info = follow_link(origin, path);
    if (!info) return false;
    if (info->kind == Kind::folder && !treatment.exclude && !follow) folders.push_back(path);
    check_name(path);
    add(origin, path, *info, treatment);
    return true;
  }

  static bool is_folder(const std::string& location) {
    const auto info = os::info(location);
    return info && info->kind == Kind::folder;
  }

  // Whether a path serves the publish and not the game.
  bool withholds(const std::string& path, const std::string& location) {
    if (recordings_.contains(location)) {
      notices_.note(fmt::format("{} is not shipped, as it comes from recording a trace", path));
      return true;
    }
    if (path.ends_with(kPlayerFilesSuffix) && is_folder(location)) {
      notices_.warn(fmt::format(
          "{} ships, but seems to hold what the game saved while a trace was recorded; remove or exclude it", path));
    }
    return settings_.contains(location);
  }

  // Scans an excluded folder, if the rules may take back something in it.
  bool holds_exception(const Origin& origin, const std::string& path, const Treatment& treatment) {
    if (recordings_.contains(origin.locate(path)) || !is_folder(origin.locate(path))) return false;
    if (rules_.excludes_all_below(path, treatment)) return false;
    const size_t before = build_.entries.size();
    scan_below(origin, path);
    return build_.entries.size() > before;
  }

  static bool leaves(const Origin& origin, const std::string& path) {
    return !follow_within(origin.below(path), [&](const std::string& step) {
      const auto info = os::info(join(origin.root, step));
      return info && info->kind == Kind::link ? std::optional(os::read_link(join(origin.root, step))) : std::nullopt;
    });
  }

  // What a link out of the build is shipped as, if it is.
  std::optional<os::FileInfo> follow_link(const Origin& origin, const std::string& path) {
    const std::string link = origin.locate(path);
    const auto target = os::info_of_target(link);
    if (!options_.follow_links) {
      refuse(path, "the link to {} leaves the build; pass --follow-links to ship a copy of its target, or exclude it",
             os::read_link(link));
      return std::nullopt;
    }
    if (!target) refuse(path, "the link's target {} does not exist; mend the link, or exclude it", os::read_link(link));
    if (!target || target->kind != Kind::folder) return target;

    const Origin inner{os::absolute(link), path, &origin};
    bool loops = is_within(link, inner.root);
    for (const Origin* outer = &origin; outer != nullptr; outer = outer->outer) {
      loops = loops || is_within(outer->root, inner.root);
    }
    if (loops) {
      refuse(path, "the link leads to {}, which holds it, so a copy would never end; exclude it", inner.root);
    } else {
      scan_tree(inner);
    }
    return target;
  }

  bool targets_windows() const { return std::ranges::count(config_.platforms, "windows") > 0; }

  void check_name(const std::string& path) {
    if (!is_utf8(name_of(path))) return refuse(path, "the name is not UTF-8; rename it");
    if (path == name_of(path) && !is_placeable(path))
      return refuse(path, "Sprout keeps its own files under this name; remove or exclude it");
    if (const auto objection = targets_windows() ? windows_objection(name_of(path)) : std::nullopt) {
      refuse(path, "Windows cannot hold this name, as {}; rename it", *objection);
    } else if (config_.lookup == Lookup::windows && name_of(path).find('\\') != std::string_view::npos) {
      refuse(path, "Windows-style lookup takes the backslash in this name for a slash; rename it");
    }
  }

  void check_limits(const std::string& path, const os::FileInfo& info) {
    if (info.kind == Kind::other) refuse(path, "a pipe, socket or device cannot be shipped; remove or exclude it");
    if (build_.entries.size() == kMaxFiles)
      fail(Fault::invalid, "the build passes the limit of {} files; split it", kMaxFiles);
    if (info.kind != Kind::file) return;
    if (info.size > kMaxFileSize) return refuse(path, "passes the limit of {}; split it", format_size(kMaxFileSize));
    bytes_ += info.size;
    if (bytes_ > kMaxReleaseSize) {
      fail(Fault::invalid, "with {} the build passes the limit of {}; split it", path, format_size(kMaxReleaseSize));
    }
  }

  void add(const Origin& origin, const std::string& path, const os::FileInfo& info, Treatment& treatment) {
    check_limits(path, info);
    EntryDraft entry{.path = path, .kind = info.kind, .mode = info.mode, .priority = treatment.priority};
    entry.tags = std::move(treatment.tags);
    Source source{.info = Stamp::of(info), .on_disk = treatment.on_disk};
    if (info.kind == Kind::link) entry.link_target = os::read_link(origin.locate(path));
    names_ += path.size() + entry.link_target.size();
    if (entry.link_target.size() > kMaxPathSize) refuse(path, "its target is longer than {} bytes", kMaxPathSize);
    if (names_ > kMaxNamesSize) fail(Fault::invalid, "the build's paths pass {}; split it", format_size(kMaxNamesSize));
    if (info.kind == Kind::file) note_rules(treatment, entry, source);
    build_.entries.push_back(std::move(entry));
    build_.sources.push_back(std::move(source));
  }

  static void note_rules(Treatment& treatment, EntryDraft& entry, Source& source) {
    const std::span<const StandInRule> ladder = treatment.ladder();
    entry.previous_stands_in = !ladder.empty() && ladder[0].kind == StandInRule::Kind::previous;
    if (!ladder.empty() && !entry.previous_stands_in) source.stand_in = treatment.stand_in_rule;
    source.stand_in_depth = treatment.stand_in_depth;
    source.group = treatment.group_rule;
    source.needs = std::move(treatment.needs_rules);
  }

  const Config& config_;
  const ScanOptions& options_;
  Notices& notices_;
  Rules rules_;
  Build build_;
  uint64_t bytes_ = 0;
  uint64_t names_ = 0;
  std::set<std::string> settings_;  // the config and its tables
  std::set<std::string> recordings_;
  std::vector<std::string> refusals_;
};

}  // namespace

Build scan_build(const std::string& folder, const Config& config, const ScanOptions& options, Notices& notices) {
  const auto info = os::info_of_target(folder);
  if (!info || info->kind != Kind::folder) {
    fail(Fault::invalid, "{} {}; give the folder that holds the game", folder,
         info ? "is not a folder" : "does not exist");
  }
  return Scanner(config, options, notices).scan(os::absolute(folder));
}

}  // namespace sprout::ops
