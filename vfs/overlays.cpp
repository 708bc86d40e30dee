#include "vfs/overlays.hpp"

#include <algorithm>
#include <map>

#include "core/path.hpp"
#include "vfs/forecast.hpp"

namespace sprout::vfs {
namespace {

bool is_folder(const std::optional<Stat>& stat) { return stat && stat->kind == os::FileKind::folder; }
bool is_not_found(const Error* error) { return error != nullptr && error->fault() == Fault::not_found; }

}  // namespace

void Overlays::Found::require_visible(std::string_view path) const {
  if (hides_game && !stat) fail(Fault::not_found, "{} is hidden: an overlay has a file in place of its folder", path);
}

void Overlays::add(const std::string& folder) {
  std::unique_ptr<Content> files = open_overlay(folder, lookup_style());
  Layer layer{os::absolute(folder), std::move(files)};
  const std::lock_guard lock(mutex_);
  std::erase_if(layers_, [&](const Layer& other) { return other.folder == layer.folder; });
  layers_.insert(layers_.begin(), std::move(layer));
  any_ = true;
}

void Overlays::remove(const std::string& folder) {
  const std::string absolute = os::absolute(folder);
  const std::lock_guard lock(mutex_);
  if (std::erase_if(layers_, [&](const Layer& layer) { return layer.folder == absolute; }) == 0)
    fail(Fault::not_found, "{} is not an overlay", folder);
  any_ = !layers_.empty();
}

bool Overlays::has_file_on_way(const Content& files, std::string_view path) const {
  const char* slashes = lookup_style() == Lookup::windows ? "/\\" : "/";
  for (size_t end = path.find_first_of(slashes); end != std::string_view::npos;
       end = path.find_first_of(slashes, end + 1)) {
    const std::optional<Stat> above = files.stat(path.substr(0, end), {});
    if (!is_folder(above)) return above.has_value();
  }
  return false;
}

Overlays::Found Overlays::find(std::string_view path) const {
  Found found;
  if (!any_) return found;
  std::unique_lock lock(mutex_);
  const std::vector<Layer> layers = layers_;
  lock.unlock();
  for (auto layer = layers.begin(); layer != layers.end() && !found.hides_game; ++layer) {
    const std::optional<Stat> stat = layer->files->stat(path, {});
    found.hides_game = stat ? !is_folder(stat) : has_file_on_way(*layer->files, path);
    if (!stat || (found.stat && found.hides_game)) continue;
    found.overlays.push_back(layer->files);
    if (!found.stat) found.stat = stat;
  }
  return found;
}

// Never waits, so it may say no where the game turns out to lack the folder.
bool Overlays::is_only_in_overlays(const Found& found, std::string_view path) const {
  found.require_visible(path);
  try {
    return found.hides_game || (found.stat && !is_folder(game_->stat(path, Wait::never())));
  } catch (const Error& error) {
    if (error.fault() != Fault::absent) throw;
    return false;
  }
}

std::optional<Stat> Overlays::lookup(std::string_view path, const Wait& wait) const {
  const Found found = find(path);
  return found.stat || found.hides_game ? found.stat : game_->lookup(path, wait);
}

std::optional<Stat> Overlays::stat(std::string_view path, const Wait& wait) const {
  if (!any_) return game_->stat(path, wait);
  const Found found = find(path);
  return found.stat || found.hides_game ? found.stat : game_->stat(path, wait);
}

std::vector<Listed> Overlays::list(std::string_view folder, const Wait& wait) const {
  const Found found = find(folder);
  found.require_visible(folder);
  if (!found.stat) return game_->list(folder, wait);
  std::map<std::string, Listed> names;
  const auto merge = [&](const Content& files) {
    for (Listed& listed : files.list(folder, wait)) {
      // One that leads nowhere hides nothing.
      if (listed.stat.kind == os::FileKind::link && !files.stat(join(folder, listed.name), wait)) continue;
      std::string key = lookup_style() == Lookup::windows ? fold(listed.name) : listed.name;
      names.try_emplace(std::move(key), std::move(listed));
    }
  };
  for (const auto& overlay : found.overlays) merge(*overlay);
  if (!found.hides_game && is_folder(game_->stat(folder, wait))) merge(*game_);
  std::vector<Listed> merged;
  merged.reserve(names.size());
  for (auto& [key, listed] : names) merged.push_back(std::move(listed));
  return merged;
}

std::unique_ptr<File> Overlays::open(std::string_view path, const Wait& wait) const {
  if (!any_) return game_->open(path, wait);
  const Found found = find(path);
  found.require_visible(path);
  return found.stat ? found.overlays.front()->open(path, wait) : game_->open(path, wait);
}

void Overlays::prefetch(std::string_view path, std::string_view tag, Priority priority, Arrival arrival) const {
  const Found found = tag.empty() ? find(path) : Found();
  if (is_only_in_overlays(found, path)) return found.overlays.front()->prefetch(path, tag, priority, arrival);
  if (!found.stat || !arrival) return game_->prefetch(path, tag, priority, std::move(arrival));
  game_->prefetch(path, tag, priority,
                  [arrival](const Error* error) { arrival(is_not_found(error) ? nullptr : error); });
}

bool Overlays::prefetch_name(std::string_view path, const Arrival& arrival) const {
  const Found found = find(path);
  return !found.stat && !found.hides_game && game_->prefetch_name(path, arrival);
}

void Overlays::fetch_path(std::string_view path, std::string_view tag, Priority priority, PathArrival arrival) const {
  const Found found = tag.empty() ? find(path) : Found();
  if (is_only_in_overlays(found, path)) return found.overlays.front()->fetch_path(path, tag, priority, arrival);
  if (!found.stat) return game_->fetch_path(path, tag, priority, std::move(arrival));
  std::string loose;
  found.overlays.front()->fetch_path(path, tag, priority, [&](const std::string& real, const Error*) { loose = real; });
  game_->fetch_path(path, tag, priority, [arrival, loose](const std::string& real, const Error* error) {
    is_not_found(error) ? arrival(loose, nullptr) : arrival(real, error);
  });
}

void Overlays::count(const std::vector<Need>& needs, Priority priority, Counted counted) const {
  std::vector<Need> left = needs;
  std::erase_if(left, [&](const Need& need) { return is_only_in_overlays(find(need.path), need.path); });
  game_->count(left, priority, std::move(counted));
}

}  // namespace sprout::vfs
