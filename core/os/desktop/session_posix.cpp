#include "core/os/desktop/session.hpp"

#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "core/detached.hpp"
#include "core/os/desktop/xdg_posix.hpp"

namespace sprout::os {

std::string games_folder() { return join(own_home(), "Games"); }

// Not /tmp, which is often mounted so that nothing runs from it.
std::string scratch_folder() { return join(xdg_folder("XDG_CACHE_HOME", ".cache"), "sprout-setup"); }

bool has_display() { return !environment("DISPLAY").value_or("").empty(); }

void use_terminal() {}

void show_error(const std::string& title, const std::string& message) {
  std::fputs(fmt::format("{}: {}\n", title, message).c_str(), stderr);
}

void on_end_request(std::function<void()> handler) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals, number);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  run_detached([signals, handler = std::move(handler)] {
    for (siginfo_t signal{};;) {
      const int number = ::sigwaitinfo(&signals, &signal);
      const bool from_keyboard = number == SIGINT && signal.si_code == SI_KERNEL;
      if (number > 0 && !from_keyboard) handler();
    }
  });
}

}  // namespace sprout::os
