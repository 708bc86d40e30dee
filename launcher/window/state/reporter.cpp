#include "launcher/window/state/reporter.hpp"

#include "core/log/log.hpp"
#include "core/printable.hpp"

namespace sprout::launcher::window {
namespace {

constexpr std::chrono::milliseconds kProgressInterval{200};

}  // namespace

std::optional<Problem> Reporter::attempt(const std::function<void()>& action) {
  try {
    action();
    return std::nullopt;
  } catch (const std::exception& exception) {
    const Fault fault = stop_.stop_requested() ? Fault::cancelled : as_error(exception).fault();
    if (fault != Fault::cancelled) log_error("{}", printable(exception.what()));
    return Problem{task_, step_, fault, exception.what()};
  }
}

// Notes are in English, and the model holds what they say in a form that can be translated.
void Reporter::note(const std::string& text) { log_info("{}", printable(text)); }

void Reporter::progress(const std::string& step, uint64_t done, uint64_t total) {
  if (!is_in_front()) return;
  const Clock::time_point now = Clock::now();
  if (std::exchange(step_name_, step) != step) {
    pace_ = {};
  } else if (now - shown_ < kProgressInterval && done < total) {
    return;
  }
  shown_ = now;
  step_.reset();
  model_.change([&](Model& model) {
    model.step.reset();
    model.transfer = pace_.measure(done, total, now);
  });
}

void Reporter::reached(PlayStep step) {
  step_ = step;
  if (!is_in_front()) return;
  model_.change([&](Model& model) {
    model.step = step;
    model.transfer.reset();
  });
  if (step == PlayStep::game && game_starts) game_starts();
}

}  // namespace sprout::launcher::window
