#include "downloader/install.hpp"

#include "core/log/log.hpp"
#include "core/os/process.hpp"

namespace sprout::downloader {
namespace {

// Without a state, `sprout install` makes a new one, and finds the store's chunks still there.
InstallState load_sound_state(const InstallPaths& paths) {
  try {
    return load_state(paths);
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt) throw;
    log_error("{}", error.what());
    return {};
  }
}

}  // namespace

Install::Install(InstallPaths paths, std::function<void()> changed)
    : paths_(std::move(paths)),
      changed_(std::move(changed)),
      state_(load_sound_state(paths_)),
      store_(paths_.store()),
      fetcher_(store_, downloads_),
      downloads_(std::make_unique<HttpSource>([this] { return origin(); }), changed_) {}

InstallState Install::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Install::change_state(const std::function<void(InstallState&)>& change) {
  const std::lock_guard saving(save_mutex_);
  InstallState next = state();
  change(next);
  next.daemon = os::own_path();
  if (next == state()) return;
  save(paths_, next);
  const std::lock_guard lock(mutex_);
  state_ = std::move(next);
}

Origin Install::origin() const {
  const std::lock_guard lock(mutex_);
  return {state_.url, state_.ca};
}

std::shared_ptr<OpenRelease> Install::open(const Hash& layout) const {
  return std::make_shared<OpenRelease>(paths_, layout, store_.reader());
}

Install::Completion Install::completion() const {
  const std::lock_guard lock(mutex_);
  // Stand-ins are stored too, so only a count may say that everything is here.
  const uint64_t estimate = counted_.present + fetcher_.stored_bytes() - stored_when_counted_;
  return {counted_.size, counted_.present == counted_.size ? counted_.size : std::min(estimate, counted_.size - 1)};
}

void Install::set_completion(Completion counted) {
  {
    const std::lock_guard lock(mutex_);
    counted_ = counted;
    stored_when_counted_ = fetcher_.stored_bytes();
  }
  changed_();
}

}  // namespace sprout::downloader
