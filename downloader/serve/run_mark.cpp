#include "downloader/serve/run_mark.hpp"

#include "core/draft_name.hpp"
#include "core/install/own_programs.hpp"
#include "core/log/log.hpp"
#include "core/os/file.hpp"
#include "core/units.hpp"
#include "downloader/apply/site.hpp"

namespace sprout::downloader {
namespace {

constexpr int64_t kLongestSaveSeconds = 600;

// The mark is the length of the lock file, which takes no room. Nor need it be durable: a power cut leaves no doubt.
os::File open_mark(const InstallPaths& paths) { return {paths.daemon_lock(), os::Open::edit_or_create}; }

void sync_folders(const InstallPaths& paths) {
  for (const std::string& folder : {std::string(parent_of(paths.root())), paths.root(), paths.own(), paths.documents(),
                                    paths.store(), Site::of(paths).staging(), OwnPrograms(paths).root()}) {
    if (os::info(folder)) os::sync_folder(folder);
  }
}

// A young one may be the launcher's.
void remove_abandoned_drafts(const InstallPaths& paths) {
  for (const std::string& name : os::list(paths.own())) {
    const std::optional<os::FileInfo> draft = name.starts_with(kDraftPrefix) ? os::info(paths.own(name)) : std::nullopt;
    if (draft && unix_time() - draft->modified / 1'000'000'000 > kLongestSaveSeconds) os::remove(paths.own(name));
  }
}

}  // namespace

RunMark::~RunMark() {
  try {
    if (settled_) open_mark(paths_).resize(0);
  } catch (const Error& error) {
    log_error("{}", error.what());
  }
}

void RunMark::settle() {
  if (settled_) return;
  const os::File mark = open_mark(paths_);
  was_in_doubt_ = mark.info().size > 0;
  mark.resize(1);
  // With no state, it is the launcher that may have been killed, as it made the folders.
  if (was_in_doubt_ || !os::info(paths_.state())) sync_folders(paths_);
  remove_abandoned_drafts(paths_);
  settled_ = true;
}

}  // namespace sprout::downloader
