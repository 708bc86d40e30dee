#include <algorithm>

#include "core/os/process.hpp"
#include "core/path.hpp"
#include "vfs/content.hpp"
#include "vfs/folded_names.hpp"
#include "vfs/forecast.hpp"

namespace sprout::vfs {
namespace {

constexpr size_t kMaxLinkHops = 40;
constexpr size_t kMaxNameSize = 255;

Stat to_stat(const os::FileInfo& info) {
  Stat stat{.kind = info.kind, .mode = info.mode, .modified = info.modified};
  if (info.kind == os::FileKind::file) {
    stat.level_count = 1;
    stat.sizes[0] = info.size;
  }
  return stat;
}

class BuildFile final : public File {
 public:
  BuildFile(const std::string& folder, std::string path)
      : file_(join(folder, path), os::Open::read), stat_(to_stat(file_.info())), path_(std::move(path)) {}

  const Stat& stat() const override { return stat_; }
  std::string path() const override { return path_; }

  size_t read(size_t level, uint64_t offset, std::span<char> out, const Wait&) const override {
    const uint64_t size = resident(level);
    if (offset >= size) return 0;
    return file_.read_at(offset, out.first(static_cast<size_t>(std::min<uint64_t>(out.size(), size - offset))));
  }

  // A copy, since a mapping would crash the game when an editor rewrites the file.
  View view(size_t level, Range range, const Wait& wait) const override {
    range.end = std::min(range.end, resident(level));
    const auto copy = std::make_shared<Bytes>(range.begin < range.end ? range.size() : 0, '\0');
    copy->resize(read(level, range.begin, *copy, wait));
    return {*copy, copy};
  }

  uint64_t resident(size_t level) const override {
    if (level != 0) fail(Fault::invalid, "{} has no level {}: a build has no stand-ins until published", path_, level);
    return stat_.sizes[0];
  }

  void require(size_t level, const Wait&) const override { resident(level); }

  Withdraw prefetch(size_t level, Range, Importance, Arrival arrival) const override {
    resident(level);
    if (arrival) arrival(nullptr);
    return {};
  }

 private:
  os::File file_;
  Stat stat_;
  std::string path_;
};

enum class Outside : uint8_t { shown, hidden };  // what a link that leaves the folder leads to

class BuildContent final : public Content {
 public:
  BuildContent(std::string folder, Lookup lookup, Outside outside)
      : folder_(std::move(folder)), lookup_(lookup), outside_(outside) {}

  std::optional<Stat> lookup(std::string_view path, const Wait&) const override {
    std::optional<Found> here = root();
    while (here && !path.empty()) here = child(*here, take_name(path));
    return here ? std::optional(here->stat) : std::nullopt;
  }

  std::optional<Stat> stat(std::string_view path, const Wait&) const override {
    const auto found = resolve(path);
    return found ? std::optional(found->stat) : std::nullopt;
  }

  std::vector<Listed> list(std::string_view folder, const Wait&) const override {
    const Found found = existing(folder);
    if (found.stat.kind != os::FileKind::folder) fail(Fault::invalid, "{} is not a folder", folder);
    std::vector<std::string> names = os::list(join(folder_, found.path));
    std::ranges::sort(names);
    std::vector<Listed> listed;
    for (std::string& name : names) {
      if (auto entry = examine(join(found.path, name))) listed.push_back({std::move(name), std::move(entry->stat)});
    }
    return listed;
  }

  std::unique_ptr<File> open(std::string_view path, const Wait&) const override {
    Found found = existing(path);
    if (found.stat.kind != os::FileKind::file) fail(Fault::invalid, "{} is a folder, not a file", path);
    return std::make_unique<BuildFile>(folder_, std::move(found.path));
  }

  void prefetch(std::string_view path, std::string_view, Priority, Arrival arrival) const override {
    existing(path);
    if (arrival) arrival(nullptr);
  }

  void fetch_path(std::string_view path, std::string_view, Priority, PathArrival arrival) const override {
    const Found found = existing(path);
    arrival(found.path.empty() ? folder_ : join(folder_, found.path), nullptr);
  }

  void count(const std::vector<Need>& needs, Priority, Counted counted) const override {
    for (const Need& need : needs) existing(need.path);
    counted({});
  }

  Transfers transfers() const override { return {}; }
  ReleaseInfo release() const override { return {.name = std::string(name_of(folder_))}; }
  Lookup lookup_style() const override { return lookup_; }

 private:
  struct Found {
    std::string path;  // as spelled on the disk
    Stat stat;
  };

  Found root() const { return {"", {.kind = os::FileKind::folder, .mode = 0755, .modified = opened_}}; }

  std::optional<Found> examine(const std::string& path) const {
    if (path.find('/') == std::string::npos && fold(path) == ".sprout") return std::nullopt;
    const std::string full = join(folder_, path);
    auto info = os::info(full);
    std::string target;
    if (info && info->kind == os::FileKind::link) {
      target = os::read_link(full);
      if (target.starts_with('/') || !canonical(join(parent_of(path), target)))
        info = outside_ == Outside::shown ? os::info_of_target(full) : std::nullopt;
    }
    if (!info || info->kind == os::FileKind::other) return std::nullopt;
    Found found{path, to_stat(*info)};
    if (info->kind == os::FileKind::link) found.stat.link_target = std::move(target);
    return found;
  }

  std::optional<Found> child(const Found& folder, std::string_view name) const {
    if (folder.stat.kind != os::FileKind::folder || name.empty() || !is_canonical(name)) return std::nullopt;
    // Windows would take "..\x" or "con" for something outside the build.
    if (os::platform() == "windows" ? windows_objection(name).has_value() : name.size() > kMaxNameSize) return {};
    auto found = examine(join(folder.path, name));
    if (found || lookup_ == Lookup::exact) return found;
    const auto other = folded_.find(join(folder_, folder.path), name);
    return other ? examine(join(folder.path, *other)) : std::nullopt;
  }

  std::optional<Found> resolve(std::string_view path) const {
    std::string rest(path);
    if (lookup_ == Lookup::windows) std::ranges::replace(rest, '\\', '/');
    std::vector<Found> trail{root()};
    for (size_t hops = 0; !rest.empty();) {
      const std::string name = rest.substr(0, rest.find('/'));
      rest.erase(0, name.size() + 1);
      if (name.empty() || name == ".") continue;
      if (name == "..") {
        if (trail.size() == 1 || trail.back().stat.kind != os::FileKind::folder) return std::nullopt;
        trail.pop_back();
        continue;
      }
      auto next = child(trail.back(), name);
      if (!next || (next->stat.kind == os::FileKind::link && ++hops > kMaxLinkHops)) return std::nullopt;
      if (next->stat.kind == os::FileKind::link) {
        rest = join(next->stat.link_target, rest);
      } else {
        trail.push_back(std::move(*next));
      }
    }
    return std::move(trail.back());
  }

  Found existing(std::string_view path) const {
    auto found = resolve(path);
    if (!found) fail(Fault::not_found, "{} has no file or folder '{}'", folder_, path);
    return std::move(*found);
  }

  std::string folder_;
  Lookup lookup_;
  Outside outside_;
  mutable FoldedNames folded_;
  int64_t opened_ = unix_time() * 1'000'000'000;
};

std::string require_folder(const std::string& folder, std::string_view remedy) {
  const auto found = os::info_of_target(folder);
  if (!found) fail(Fault::not_found, "there is no folder {}; {}", folder, remedy);
  if (found->kind != os::FileKind::folder) fail(Fault::invalid, "{} is not a folder; {}", folder, remedy);
  return os::absolute(folder);
}

}  // namespace

std::unique_ptr<Content> open_build(const std::string& folder, Lookup lookup) {
  return std::make_unique<BuildContent>(require_folder(folder, "name a build or an install"), lookup, Outside::shown);
}

std::unique_ptr<Content> open_overlay(const std::string& folder, Lookup lookup) {
  return std::make_unique<BuildContent>(require_folder(folder, "an overlay is a folder of loose files"), lookup,
                                        Outside::hidden);
}

}  // namespace sprout::vfs
