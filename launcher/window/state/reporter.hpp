#pragma once

#include "launcher/window/state/pace.hpp"
#include "launcher/window/state/shared_model.hpp"

namespace sprout::launcher::window {

// The window as the audience of one task: what the action tells and asks goes into the model.
class Reporter final : public Audience {
 public:
  Reporter(SharedModel& model, Task task, std::stop_token stop) : model_(model), task_(task), stop_(std::move(stop)) {}

  std::function<void()> game_starts;  // called if it is set

  // Runs the action, and returns what went wrong, if anything.
  std::optional<Problem> attempt(const std::function<void()>& action);

  std::stop_token stop() const override { return stop_; }
  void note(const std::string& text) override;
  void progress(const std::string& step, uint64_t done, uint64_t total) override;
  void end_progress() override { step_name_.clear(); }
  void reached(PlayStep step) override;
  std::string pick_server(const ServerQuestion& question) override { return model_.ask(question, stop_).front(); }
  bool shows_forms() const override { return true; }
  std::vector<std::string> fill_in(const std::vector<LoginField>& fields) override { return model_.ask(fields, stop_); }

 private:
  bool is_in_front() const { return task_ < Task::check; }

  SharedModel& model_;
  Task task_;
  std::stop_token stop_;
  std::optional<PlayStep> step_;
  std::string step_name_;
  Pace pace_;
  Clock::time_point shown_;
};

}  // namespace sprout::launcher::window
