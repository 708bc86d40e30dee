#include "vfs/mount/warm_up_posix.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "core/path.hpp"

namespace sprout::vfs {
namespace {

using Kind = StartStep::Kind;

// Whether a step neither downloads, nor chooses a stand-in before the game would.
bool is_here(const Content& content, const StartStep& step) try {
  const auto stat = content.lookup(step.path, Wait::never());
  if (!stat) return step.kind == Kind::look;
  if (step.kind == Kind::list) return !content.list(step.path, Wait::never()).empty();
  if (step.kind == Kind::look && stat->level_count <= 1) return true;
  if (step.kind == Kind::read && stat->sizes[0] != step.file_size) return false;
  return stat->kind == os::FileKind::file && content.peek(step.path, Wait::never())->best_level() == 0U;
} catch (const Error&) {
  return false;
}

// The traces' come at every start, as the mount never sees the game take a step that was taken for it.
std::vector<StartStep> known_steps(const Content& content, const StartSteps& noted) {
  std::vector<StartStep> steps;
  for (StagedItem& item : content.traced_looks(StartSteps::kMostSteps)) {
    if (is_canonical(item.path))
      steps.push_back({item.use == Use::list ? Kind::list : Kind::look, std::move(item.path)});
  }
  // A listing answers the lookups of its names.
  std::stable_partition(steps.begin(), steps.end(), [](const StartStep& step) { return step.kind == Kind::list; });
  std::ranges::move(noted.earlier(), std::back_inserter(steps));
  return steps;
}

std::vector<StartStep> to_take(const Content& content, std::vector<StartStep> steps, const std::string& mountpoint,
                               const std::stop_token& stop) {
  std::map<std::pair<Kind, std::string>, bool> known;  // a large file has many reads, and many chunks to look for
  std::erase_if(steps, [&](const StartStep& step) {
    const auto [found, is_new] = known.try_emplace({step.kind, step.path});
    if (is_new) found->second = !stop.stop_requested() && is_here(content, step);
    return !found->second;
  });
  for (StartStep& step : steps) step.path = join(mountpoint, step.path);
  return steps;
}

// System calls only, as it runs between a fork and an exit.
void take(const std::vector<StartStep>& steps) {
  std::array<char, 32'768> entries{};
  const StartStep* opened = nullptr;
  int file = -1;
  for (const StartStep& step : steps) {
    if (step.kind == Kind::look) {
      struct stat found {};
      if (::lstat(step.path.c_str(), &found) != 0 && errno == ENOTCONN) return;
      continue;
    }
    if (opened == nullptr || opened->path != step.path) {
      ::close(file);
      file = ::open(step.path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      opened = &step;
    }
    if (step.kind == Kind::read) ::readahead(file, static_cast<off_t>(step.offset), step.size());
    while (step.kind == Kind::list && ::getdents64(file, entries.data(), entries.size()) > 0) {
    }
  }
}

}  // namespace

void WarmUp::start(const Content& content, const StartSteps& steps, const std::string& mountpoint) {
  thread_ = std::jthread([this, &content, &steps, mountpoint](const std::stop_token& stop) {
    try {
      run(to_take(content, known_steps(content, steps), mountpoint, stop), stop);
    } catch (const std::exception&) {  // the game only starts more slowly
    }
  });
}

// In a process of its own. A thread that waited for the mount would keep a killed launcher, and so the mount, alive.
void WarmUp::run(const std::vector<StartStep>& steps, const std::stop_token& stop) {
  if (steps.empty()) return;
  sigset_t all{};
  sigfillset(&all);
  ::pthread_sigmask(SIG_BLOCK, &all, nullptr);  // the launcher's handlers are not for it
  std::unique_lock lock(mutex_);
  const pid_t child = ::fork();
  if (child < 0) return;
  if (child == 0) {
    ::closefrom(0);
    take(steps);
    ::_exit(0);
  }
  process_ = child;
  lock.unlock();
  {
    const std::stop_callback on_stop(stop, [&] { ::kill(child, SIGKILL); });
    siginfo_t ending{};
    ::waitid(P_PID, child, &ending, WEXITED | WNOWAIT);  // so that its id is nobody else's yet
  }
  ::waitpid(child, nullptr, 0);
}

bool WarmUp::is_own(pid_t caller) const {
  const std::scoped_lock lock(mutex_);
  return process_ == caller;
}

}  // namespace sprout::vfs
