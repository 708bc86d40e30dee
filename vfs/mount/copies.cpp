#include "vfs/mount/copies.hpp"

#include <random>

#include "core/files.hpp"
#include "core/format/json.hpp"
#include "core/path.hpp"

namespace sprout::vfs {
namespace {

constexpr int kFormat = 1;
constexpr std::string_view kLock = "lock";
constexpr std::string_view kDrafts = "drafts";
constexpr std::string_view kRecords = "unchanged";

// The device is left out, as its number may change when the machine restarts.
Json describe(const std::string& path, const os::FileInfo& info) {
  return {{"format", kFormat}, {"path", path},      {"id", info.id},
          {"size", info.size}, {"mode", info.mode}, {"modified", info.modified}};
}

}  // namespace

Copies::Copies(std::string player_folder, std::string own_folder)
    : player_folder_(std::move(player_folder)), own_folder_(std::move(own_folder)) {
  drop_if_alone();
  if (lock_) lock_->lock(os::Lock::shared);
}

Copies::~Copies() { drop_if_alone(); }

bool Copies::hold() {
  if (lock_) return false;
  lock_ = os::File::open_if_exists(join(own_folder_, kLock));
  if (lock_) lock_->lock(os::Lock::shared);
  return lock_.has_value();
}

std::string Copies::new_draft() {
  make_folders(own_folder_);
  if (!lock_) lock_.emplace(join(own_folder_, kLock), os::Open::edit_or_create).lock(os::Lock::shared);
  make_folders(join(own_folder_, kDrafts));
  return fmt::format("{}/{}/{:08x}", own_folder_, kDrafts, std::random_device()());
}

std::string Copies::record_of(uint64_t id) const { return fmt::format("{}/{}/{}", own_folder_, kRecords, id); }

void Copies::record(const std::string& draft, const std::string& path) const {
  const os::FileInfo info = os::File(draft, os::Open::read).info();
  make_folders(join(own_folder_, kRecords));
  replace_file(record_of(info.id), to_text(describe(path, info)));
}

void Copies::keep(uint64_t id) const {
  if (!os::info(record_of(id))) return;
  os::remove(record_of(id));
  os::sync_folder(join(own_folder_, kRecords));
}

void Copies::drop_if_alone() {
  try {
    if (!lock_) lock_ = os::File::open_if_exists(join(own_folder_, kLock), os::Open::edit);
    if (!lock_ || !lock_->try_lock(os::Lock::exclusive)) return;
    remove_tree(join(own_folder_, kDrafts));
    const std::string records = join(own_folder_, kRecords);
    for (const std::string& name : os::list(records)) drop(join(records, name));
  } catch (const std::exception&) {  // a copy that stays loses nothing, and the next mount tries again
  }
}

void Copies::drop(const std::string& record) const {
  const Json recorded = Json::parse(read_file(record), nullptr, false);
  if (recorded.is_object() && recorded.value("format", Json()) > kFormat) return;  // a newer Sprout's
  const Json named = recorded.is_object() ? recorded.value("path", Json()) : Json();
  const std::string path = named.is_string() ? named.get<std::string>() : "";
  const std::string copy = join(player_folder_, path);
  const auto info = !path.empty() && is_canonical(path) ? os::info(copy) : std::nullopt;
  if (info && describe(path, *info) == recorded) {
    os::remove(copy);
    os::sync_folder(std::string(parent_of(copy)));
  }
  os::remove(record);
}

}  // namespace sprout::vfs
