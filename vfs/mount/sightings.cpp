#include "vfs/mount/sightings.hpp"

#include "core/files.hpp"
#include "core/format/json.hpp"
#include "core/path.hpp"
#include "core/units.hpp"

namespace sprout::vfs {
namespace {

constexpr int kFormat = 1;
constexpr uint64_t kMaxStateSize = 1'000'000'000;

// Many games compare whole seconds.
int64_t next_second() { return (unix_time() + 1) * 1'000'000'000; }

}  // namespace

Sightings::Sightings(std::string state_file) : state_file_(std::move(state_file)) {
  if (state_file_.empty()) return;
  make_folders(std::string(parent_of(state_file_)));
  running_.emplace(state_file_ + ".lock", os::Open::edit_or_create);
  // While another run goes on, its sightings must stay open for the run after it.
  const bool alone = running_->try_lock(os::Lock::exclusive);
  if (!alone) running_->lock(os::Lock::shared);
  load();
  if (!alone) return;
  try {
    save();
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space) throw;  // the next run dates them again, and a full disk still plays
  }
  running_->lock(os::Lock::shared);
}

void Sightings::load() {
  const Bytes text = read_file_if_exists(state_file_, kMaxStateSize).value_or("");
  const int64_t now = next_second();
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    const Json line = Json::parse(ByteView(text).substr(begin, end - begin), nullptr, false);
    if (!line.is_object()) continue;  // cut short by a power cut
    if (line.value("format", Json(kFormat)) > kFormat) {
      fail(Fault::version, "{} is in a format that needs a newer Sprout", state_file_);
    }
    const Json path = line.value("path", Json());
    const Json modified = line.value("modified", Json());
    if (path.is_string()) modified_[path.get<std::string>()] = modified.is_number() ? modified.get<int64_t>() : now;
  }
}

void Sightings::save() const {
  Bytes text = to_text({{"format", kFormat}}) + '\n';
  for (const auto& [path, modified] : modified_) text += to_text({{"path", path}, {"modified", modified}}) + '\n';
  if (read_file_if_exists(state_file_, kMaxStateSize) != text) replace_file(state_file_, text);
}

void Sightings::note(const std::string& path) {
  if (!seen_.insert(path).second || state_file_.empty()) return;
  os::File(state_file_, os::Open::append).append(to_text({{"path", path}}) + '\n');
}

int64_t Sightings::earliest(const std::string& path) const {
  if (seen_.contains(path)) return next_second();
  const auto found = modified_.find(path);
  return found != modified_.end() ? found->second : 0;
}

}  // namespace sprout::vfs
