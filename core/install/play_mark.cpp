#include "core/install/play_mark.hpp"

#include <algorithm>

namespace sprout {
namespace {

constexpr size_t kShortNameSize = 16;

os::File open_mark(const InstallPaths& paths, const std::string& name) {
  os::make_folder(paths.play_marks());
  return {join(paths.play_marks(), name), os::Open::edit_or_create};
}

}  // namespace

std::string short_name(const Hash& layout) { return layout.hex().substr(0, kShortNameSize); }

std::optional<os::File> mark_playing(const InstallPaths& paths, const Hash& layout) try {
  os::File mark = open_mark(paths, short_name(layout));
  mark.lock(os::Lock::shared);
  return mark;
} catch (const Error&) {  // what is installed still plays from a full or read-only disk
  return std::nullopt;
}

bool is_any_playing(const InstallPaths& paths) {
  return std::ranges::any_of(os::list(paths.play_marks()), [&](const std::string& name) {
    const std::optional<os::File> mark = os::File::open_if_exists(join(paths.play_marks(), name));
    return mark && !mark->try_lock(os::Lock::exclusive);
  });
}

std::optional<os::File> exclude_play(const InstallPaths& paths, const std::string& name) {
  os::File mark = open_mark(paths, name);
  return mark.try_lock(os::Lock::exclusive) ? std::optional(std::move(mark)) : std::nullopt;
}

}  // namespace sprout
