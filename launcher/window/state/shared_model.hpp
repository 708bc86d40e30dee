#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "launcher/window/state/model.hpp"

namespace sprout::launcher::window {

// The model, between the threads that change it and the one that draws it. Thread-safe, and never locked for long.
class SharedModel {
 public:
  using Answers = std::vector<std::string>;

  // `changed` is called after each change, on the thread that made it.
  explicit SharedModel(std::function<void()> changed) : changed_(std::move(changed)) {}

  Model copy() const;
  void change(const std::function<void(Model&)>& edit);

  // Shows the question and waits. Throws Fault::cancelled on `stop`, or if the player declines.
  Answers ask(Question question, const std::stop_token& stop);
  // No answers decline it.
  void answer(Answers answers);

 private:
  std::function<void()> changed_;
  mutable std::mutex mutex_;
  std::condition_variable_any answered_;
  Model model_;
  Answers answers_;  // not in the model, so that a password is not copied about
};

}  // namespace sprout::launcher::window
