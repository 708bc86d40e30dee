#pragma once

#include "core/format/choices.hpp"
#include "launcher/window/state/lane.hpp"
#include "launcher/window/state/shared_model.hpp"

namespace sprout::launcher::window {

// What the player can ask for with one press.
enum class Command : uint8_t {
  none,
  install,
  update,
  play,
  pause,
  resume,
  cancel,
  retry,
  dismiss,
  repair,
  rollback,
  uninstall,
  fill_all,
  fill_predicted,
  reports_on,
  reports_off,
  sharing_on,
  sharing_off,
  show_folder,
  close,
};

// Runs the launcher's actions for the window. Its functions are for one thread, and all return at once.
class Controller {
 public:
  // `changed` is called on any thread.
  explicit Controller(std::function<void()> changed) : shared_(std::move(changed)) {}
  // Stops all work, a running game too, and waits for it.
  ~Controller();

  Model model() const { return shared_.copy(); }

  void open_installer(const std::string& file);
  void open_install(const std::string& folder);
  // What Command::install will install.
  void choose(setup::Choice choice) { choice_ = std::move(choice); }
  void run(Command command);
  // `edit` gets the settings as they are on disk.
  void change_settings(ChoicesEdit edit);
  void switch_channel(const std::string& channel);
  void answer(SharedModel::Answers answers) { shared_.answer(std::move(answers)); }

 private:
  using Action = std::function<void(Audience&)>;

  InstallPaths paths() const { return InstallPaths(model().folder); }
  void start(Task task, const Action& action);
  void perform(Task task, const Action& action, const std::stop_token& stop);
  void start_aside(Task task, Action action);
  void restart_watch();
  void install_from(const std::string& installer, const setup::Choice& choice, Audience& audience);
  void install();
  void play();
  void repair();
  void uninstall();
  void pause();
  void resume(Task task);

  SharedModel shared_;
  std::string installer_;
  setup::Choice choice_;
  std::function<void()> again_;  // starts the last task again
  std::mutex watch_mutex_;       // orders the decisions to start and to stop watching
  Lane watch_;
  Lane aside_;
  Lane work_;
};

}  // namespace sprout::launcher::window
