#include "core/install/daemon_lock.hpp"
#include "core/install/own_programs.hpp"
#include "core/os/file.hpp"
#include "core/units.hpp"
#include "launcher/setup/trial.hpp"
#include "launcher/starter/run.hpp"

namespace sprout::starter {
namespace {

constexpr std::chrono::seconds kStartTime{10};  // a window that crashes sooner has failed to start
constexpr int kKilled = 128 + 9;
constexpr int kTerminated = 128 + 15;

class Starter {
 public:
  explicit Starter(const InstallPaths& paths) : paths_(paths), programs_(paths), use_(open_use_lock()) {
    try {
      if (use_.try_lock(os::Lock::exclusive)) tend_while_unused();
    } catch (const Error&) {  // such as a full disk, which must not keep the current programs from running
    }
    use_ = open_use_lock();
    use_.lock(os::Lock::shared);
  }

  int run(const Words& arguments) {
    const std::string& root = paths_.root();
    if (arguments.empty()) return window_or_terminal({root}, {"play", root});
    if (arguments[0] != "--uninstall") return run_on_terminal(current(), arguments);
    Words words = {"uninstall", root};
    words.insert(words.end(), arguments.begin() + 1, arguments.end());
    return arguments.size() == 1 ? window_or_terminal({root, "--uninstall"}, words) : run_on_terminal(current(), words);
  }

 private:
  ProgramSets sets() const {
    std::optional<ProgramSets> found = programs_.load();
    if (!found) fail(Fault::corrupt, "{} has lost its programs; run the game's installer again", paths_.root());
    return std::move(*found);
  }
  std::string current() const { return programs_.folder(sets().current); }

  os::File open_use_lock() const {
    sets();
    return {programs_.use_lock(), os::Open::edit_or_create};
  }

  // A running game keeps its programs: the switch waits for a start at which nothing runs.
  void tend_while_unused() {
    {
      const os::File daemon(paths_.daemon_lock(), os::Open::edit_or_create);
      // The last launcher may have ended a moment before its sproutd.
      if (!(sets().next ? take_daemon_lock(daemon) : daemon.try_lock(os::Lock::exclusive))) return;
      programs_.remove_unused();
    }
    if (const std::optional<Hash> next = sets().next) try_out(*next);
  }

  bool launcher_works(const Hash& set) const { return launcher::setup::launcher_works(programs_.folder(set), paths_); }
  bool window_works(const Hash& set) const { return launcher::setup::window_works(programs_.folder(set)); }

  // What the current programs cannot do either is this machine's fault, and not held against the new ones.
  void try_out(const Hash& next) {
    const Hash before = sets().current;
    // A refusal is for good, so a passing fault must not cause one.
    if (!launcher_works(next)) {
      if (launcher_works(before) && !launcher_works(next)) refuse(next, before);
    } else if (!window_works(next) && window_works(before) && !window_works(next)) {
      refuse(next, before);
    } else {
      programs_.change([&](ProgramSets& all) {
        all.previous = std::exchange(all.current, next);
        if (all.next == next) all.next.reset();
      });
    }
  }

  void refuse(const Hash& bad, const Hash& good) const {
    programs_.change([&](ProgramSets& all) {
      if (all.next == bad) all.next.reset();
      if (all.previous == good) all.previous.reset();
      all.current = good;
      all.refused.push_back(bad);
    });
  }

  int window_or_terminal(const Words& for_window, const Words& for_terminal) {
    while (true) {
      const ProgramSets before = sets();
      const Clock::time_point started = Clock::now();
      const std::optional<os::Ending> ending = run_window(programs_.folder(before.current), for_window);
      if (!ending) return run_on_terminal(current(), for_terminal);
      const bool uninstalled = !programs_.load();
      if (!before.previous || uninstalled) return ending->code;
      const bool ended_from_outside = ending->interrupted || ending->code == kKilled || ending->code == kTerminated;
      if (ending->code == 0) programs_.change([](ProgramSets& all) { all.previous.reset(); });
      if (ending->crash.empty() || ended_from_outside || Clock::now() - started > kStartTime) return ending->code;
      refuse(before.current, *before.previous);
    }
  }

  const InstallPaths& paths_;
  OwnPrograms programs_;
  os::File use_;
};

}  // namespace

int open_install(const InstallPaths& paths, const Words& arguments) { return Starter(paths).run(arguments); }

}  // namespace sprout::starter
