#include "server_tools/seal/draft_repo.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/path.hpp"

namespace sprout::ops {

std::optional<Range> DraftRepo::place_of(const std::string& object) const {
  const std::lock_guard lock(mutex_);
  const auto found = places_.find(object);
  return found != places_.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<StoredObject> DraftRepo::drafted_below(const std::string& folder) const {
  const std::lock_guard lock(mutex_);
  std::vector<StoredObject> objects;
  for (const auto& [name, place] : places_) {
    if (name.starts_with(folder + '/')) objects.push_back({name, place.size()});
  }
  return objects;
}

void DraftRepo::put(const std::string& object, ByteView bytes) {
  const std::lock_guard lock(mutex_);
  file_.write_at(end_, bytes);
  places_[object] = {end_, end_ + bytes.size()};
  end_ += bytes.size();
  written_.insert(object);
}

std::optional<Bytes> DraftRepo::read(const std::string& object) const {
  const std::optional<Range> place = place_of(object);
  return place ? read_range(object, {0, place->size()}) : real_.read(object);
}

Bytes DraftRepo::read_range(const std::string& object, Range range) const {
  const std::optional<Range> place = place_of(object);
  if (!place) return real_.read_range(object, range);
  Bytes bytes(static_cast<size_t>(range.size()), '\0');
  if (range.end > place->size() || file_.read_at(place->begin + range.begin, bytes) != bytes.size()) {
    fail(Fault::corrupt, "the draft of {} is cut short; publish again", object);
  }
  return bytes;
}

std::vector<std::string> DraftRepo::list(const std::string& folder) const {
  const std::vector<std::string> real = real_.list(folder);
  std::set<std::string> names(real.begin(), real.end());
  for (const StoredObject& object : drafted_below(folder)) {
    std::string_view rest = std::string_view(object.name).substr(folder.size() + 1);
    names.emplace(take_name(rest));
  }
  return {names.begin(), names.end()};
}

std::vector<StoredObject> DraftRepo::inventory(const std::string& folder) const {
  std::vector<StoredObject> objects = drafted_below(folder);
  for (StoredObject& object : real_.inventory(folder)) {
    if (!is_drafted(object.name)) objects.push_back(std::move(object));
  }
  return objects;
}

std::optional<uint64_t> DraftRepo::size_of(const std::string& object) const {
  const std::optional<Range> place = place_of(object);
  return place ? place->size() : real_.size_of(object);
}

// The real repo is not asked about a pack, whose name is a hash of what is to be hidden.
bool DraftRepo::write_once(const std::string& object, ByteView bytes) {
  if (is_drafted(object) || (!object.starts_with("packs/") && real_.size_of(object))) return false;
  put(object, bytes);
  return true;
}

bool DraftRepo::swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) {
  if (read(object) != expected) return false;
  put(object, bytes);
  return true;
}

void DraftRepo::claim(const ObjectNames& objects) {
  ObjectNames real = objects;
  std::erase_if(real, [&](const std::string& object) { return is_drafted(object); });
  real_.claim(real);
}

void DraftRepo::remove(const std::string& object) { fail(Fault::invalid, "a draft cannot remove {}", object); }

ObjectNames DraftRepo::take_written() {
  const std::lock_guard lock(mutex_);
  return std::exchange(written_, {});
}

}  // namespace sprout::ops
