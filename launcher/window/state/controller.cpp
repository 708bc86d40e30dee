#include "launcher/window/state/controller.hpp"

#include "core/log/log.hpp"
#include "core/os/file.hpp"
#include "core/os/surroundings.hpp"
#include "launcher/actions/play.hpp"
#include "launcher/actions/releases.hpp"
#include "launcher/actions/upkeep.hpp"
#include "launcher/window/state/reading.hpp"
#include "launcher/window/state/reporter.hpp"
#include "launcher/window/state/watch.hpp"

namespace sprout::launcher::window {

Controller::~Controller() {
  work_.stop();
  work_.wait();
  aside_.wait();
  watch_.stop();
  watch_.wait();
}

void Controller::start(Task task, const Action& action) {
  if (const Task running = model().task; running != Task::none && task != Task::open) return;
  again_ = [this, task, action] { start(task, action); };
  shared_.change([&](Model& model) {
    model.task = task;
    model.problem.reset();
    model.finished = Task::none;
    if (task != Task::play || model.paused != Task::fill) model.paused = Task::none;
  });
  restart_watch();
  work_.append([this, task, action](const std::stop_token& stop) { perform(task, action, stop); });
}

void Controller::perform(Task task, const Action& action, const std::stop_token& stop) {
  aside_.wait();
  if (task != Task::play) watch_.wait();
  Reporter reporter(shared_, task, stop);
  reporter.game_starts = [&] {
    read_install(paths(), shared_);  // a required update may have come first
    restart_watch();
  };
  std::optional<Problem> problem = reporter.attempt([&] { action(reporter); });
  if (const Model now = model(); now.finished != Task::uninstall && !now.offer && (!problem || now.installed)) {
    const std::optional<Problem> unread = reporter.attempt([&] { read_install(paths(), shared_); });
    if (!problem) problem = unread;
  }
  shared_.change([&](Model& model) {
    const bool cancelled = problem && problem->fault == Fault::cancelled;
    if (!cancelled && model.paused == task) model.paused = Task::none;
    if (model.paused != task) model.transfer.reset();
    if (problem && !cancelled) model.problem = problem;
    model.task = Task::none;
    model.step.reset();
  });
  restart_watch();
}

void Controller::start_aside(Task task, Action action) {
  aside_.append([this, task, action = std::move(action)](const std::stop_token& stop) {
    Reporter reporter(shared_, task, stop);
    const std::optional<Problem> problem = reporter.attempt([&] { action(reporter); });
    if (problem) shared_.change([&](Model& model) { model.problem = problem; });
  });
}

// A task has the install and the line to itself, unless it is a game that has started.
void Controller::restart_watch() {
  const std::lock_guard lock(watch_mutex_);
  watch_.stop();
  const Model now = model();
  if (!now.installed || (now.task != Task::none && now.step != PlayStep::game)) return;
  watch_.append(
      [this, folder = now.folder](const std::stop_token& stop) { watch(InstallPaths(folder), shared_, stop); });
}

void Controller::open_installer(const std::string& file) {
  installer_ = file;
  start(Task::open, [this, file](Audience& audience) {
    read_installer(file, shared_);
    if (!model().offer->installed) return;
    // Opening it again mends the launcher's programs and shows the game, unless it has plain files to offer.
    const bool plain = load_state(paths()).mode == InstallMode::plain;
    if (!plain && !model().offer->mount_problem.empty()) return;
    install_from(file, {.folder = model().folder, .plain = plain, .menu_entry = false}, audience);
  });
}

void Controller::open_install(const std::string& folder) {
  start(Task::open, [this, folder](Audience&) {
    const InstallPaths found = find_install(folder);
    shared_.change([&](Model& model) { model.folder = found.root(); });
    read_branding(found, shared_);
    start_log(found.logs(), "sprout");
  });
}

void Controller::install_from(const std::string& installer, const setup::Choice& choice, Audience& audience) {
  const InstallPaths made = setup::install(installer, choice, audience);
  shared_.change([&](Model& model) { model.folder = made.root(); });
  start_log(made.logs(), "sprout");
  read_install(made, shared_);
}

void Controller::install() {
  if (model().unfinished)
    return start(Task::install, [this](Audience& audience) { update_to_play(paths(), audience); });
  start(Task::install, [this, choice = choice_](Audience& audience) { install_from(installer_, choice, audience); });
}

void Controller::play() {
  start(Task::play, [this](Audience& audience) {
    const os::Ending ending = play_install(paths(), {.background = false}, audience);
    if (!ending.crash.empty()) fail(Fault::io, "{}", ending.crash);
    if (ending.code != 0) fail(Fault::io, "the game exited with code {}", ending.code);
  });
}

void Controller::repair() {
  start(Task::repair, [this](Audience& audience) {
    const Json found = launcher::repair(paths(), audience);
    shared_.change([&](Model& model) {
      model.finished = Task::repair;
      model.files = found.at("damaged_chunks").get<size_t>() + found.at("mended_count").get<size_t>();
    });
  });
}

void Controller::uninstall() {
  start(Task::uninstall, [this](Audience& audience) {
    stop_log();
    const size_t kept = launcher::uninstall(paths(), audience).size();
    shared_.change([&](Model& model) {
      model = {
          .look = model.look, .folder = model.folder, .task = model.task, .finished = Task::uninstall, .files = kept};
    });
  });
}

void Controller::switch_channel(const std::string& channel) {
  start(Task::update, [this, channel](Audience& audience) { launcher::switch_channel(paths(), channel, audience); });
}

void Controller::change_settings(ChoicesEdit edit) {
  start_aside(Task::settings, [this, edit = std::move(edit)](Audience& audience) {
    launcher::change_settings(paths(), edit, audience);
    read_install(paths(), shared_);
    restart_watch();
  });
}

void Controller::pause() {
  Task paused = Task::none;
  shared_.change([&](Model& model) {
    paused = model.paused = model.task == Task::install || model.task == Task::update ? model.task : Task::fill;
  });
  paused == Task::fill ? restart_watch() : work_.stop();
}

void Controller::resume(Task task) {
  if (task < Task::check) return std::function(again_)();  // a copy, as it replaces itself
  shared_.change([](Model& model) {
    model.problem.reset();
    if (model.paused == Task::fill) model.paused = Task::none;
  });
  restart_watch();
}

void Controller::run(Command command) {
  const Model now = model();
  switch (command) {
    case Command::install:
      return install();
    case Command::update:
      return start(Task::update, [this](Audience& audience) { update_to_play(paths(), audience); });
    case Command::play:
      return play();
    case Command::repair:
      return repair();
    case Command::rollback:
      return start(Task::rollback, [this](Audience& audience) { roll_back(paths(), audience); });
    case Command::uninstall:
      return uninstall();
    case Command::pause:
      return pause();
    case Command::resume:
      return resume(now.paused == Task::none ? Task::fill : now.paused);
    case Command::retry:
      return resume(now.problem ? now.problem->task : Task::check);
    case Command::cancel:
      return work_.stop();
    case Command::dismiss:
      return shared_.change([](Model& model) {
        model.problem.reset();
        model.finished = Task::none;
      });
    case Command::fill_all:
    case Command::fill_predicted:
      return change_settings([command](Choices& choices) {
        choices.choose_fill(command == Command::fill_all ? FillPolicy::all : FillPolicy::predicted);
      });
    case Command::reports_on:
    case Command::reports_off:
      return change_settings([command](Settings& settings) { settings.reports = command == Command::reports_on; });
    case Command::sharing_on:
    case Command::sharing_off:
      return change_settings([command](Settings& settings) {
        settings.sharing = command == Command::sharing_on ? Sharing::internet : Sharing::off;
      });
    case Command::show_folder:
      return start_aside(Task::browse, [folder = now.folder](Audience&) { os::show_folder(folder); });
    case Command::none:
    case Command::close:
      return;
  }
}

}  // namespace sprout::launcher::window
