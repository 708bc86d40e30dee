#include "launcher/setup/scratch.hpp"

#include <random>
#include <thread>

#include "core/files.hpp"
#include "core/os/desktop/session.hpp"
#include "core/units.hpp"

namespace sprout::launcher::setup {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLockName = "in-use";
constexpr std::string_view kDiscarded = ".sprout-discarded-";
constexpr auto kSweepLimit = 1h;  // the window that uninstalled may stay open
constexpr int64_t kYoungSeconds = 60;

std::string make_new_folder(const std::string& parent, std::string_view prefix) {
  make_folders(parent);
  std::string folder;
  do {
    folder = join(parent, fmt::format("{}{:08x}", prefix, std::random_device()()));
  } while (!os::make_folder(folder, 0700));
  return folder;
}

bool try_remove(const std::string& path) {
  try {
    remove_tree(path);
    return !os::info(path);
  } catch (const Error&) {
    return false;
  }
}

// A young one may be about to get its lock.
void remove_abandoned(const std::string& parent) {
  for (const std::string& name : os::list(parent)) {
    const std::string folder = join(parent, name);
    const std::optional<os::FileInfo> found = os::info(folder);
    if (!found || found->kind != os::FileKind::folder) continue;
    if (unix_time() - found->modified / 1'000'000'000 < kYoungSeconds) continue;
    const auto lock = os::File::open_if_exists(join(folder, kLockName), os::Open::edit);
    if (!lock || lock->try_lock(os::Lock::exclusive)) try_remove(folder);
  }
}

void move_files(const std::string& path, const std::string& to) {
  const std::optional<os::FileInfo> found = os::info(path);
  if (!found) return;
  if (found->kind != os::FileKind::folder) return os::rename(path, join(to, std::to_string(os::list(to).size())));
  for (const std::string& name : os::list(path)) move_files(join(path, name), to);
}

// A rename cannot leave its volume.
std::string place_for_discarded(const InstallPaths& paths) {
  std::string scratch = os::scratch_folder();
  make_folders(scratch);
  const bool same_volume = os::volume_of(scratch) == os::volume_of(paths.own());
  const std::string_view parent = parent_of(paths.root());
  return same_volume ? scratch : std::string(parent.empty() ? paths.root() : parent);
}

}  // namespace

Scratch::Scratch() : folder_(make_new_folder(os::scratch_folder(), "")) {
  lock_.emplace(join(folder_, kLockName), os::Open::create);
  lock_->lock(os::Lock::exclusive);
}

Scratch::~Scratch() {
  lock_.reset();
  try_remove(folder_);
  try {
    const std::string parent(parent_of(folder_));
    remove_abandoned(parent);
    os::remove_folder(parent);
  } catch (const Error&) {  // the next installer tries again
  }
}

void discard_programs(const InstallPaths& paths) {
  const OwnPrograms programs(paths);
  const std::optional<Bytes> starter = read_file_if_exists(programs.starter());
  const bool gone = try_remove(programs.root());
  if (try_remove(programs.starter()) && gone) return;
  const std::string discarded = make_new_folder(place_for_discarded(paths), kDiscarded);
  move_files(programs.root(), discarded);
  move_files(programs.starter(), discarded);
  if (!starter) return;
  const std::string folder = make_new_folder(os::scratch_folder(), "");
  const std::string sweeper = join(folder, os::program_name("sprout-sweeper"));
  replace_file(sweeper, *starter, 0755);
  os::start_detached({.arguments = {sweeper, kSweepFlag, discarded}, .folder = folder});
}

bool sweep(const std::string& folder) {
  if (!name_of(folder).starts_with(kDiscarded)) fail(Fault::invalid, "{} is not Sprout's to remove", folder);
  for (const Clock::time_point limit = Clock::now() + kSweepLimit; Clock::now() < limit;) {
    if (try_remove(folder)) return true;
    std::this_thread::sleep_for(500ms);
  }
  return false;
}

}  // namespace sprout::launcher::setup
