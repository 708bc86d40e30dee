#include "launcher/login/token_keeper.hpp"

#include "core/clock.hpp"
#include "core/format/chain_files.hpp"
#include "core/install/pinned_release.hpp"
#include "core/log/log.hpp"
#include "ipc/daemon.hpp"
#include "ipc/job_request.hpp"
#include "launcher/game/game.hpp"
#include "launcher/game/mounted.hpp"

namespace sprout::launcher {
namespace {

using namespace std::chrono_literals;

constexpr const char* kLoginVariable = "SPROUT_LOGIN";
constexpr auto kFreshTicket = 1min;
constexpr auto kRenewalLimit = 1min;
constexpr auto kDaemonLookInterval = 500ms;

// For a login that the player, who is in the game, takes no part in.
class Nobody final : public Audience {
 public:
  std::stop_source source;

  std::stop_token stop() const override { return source.get_token(); }
  void note(const std::string& /*text*/) override {}
  void progress(const std::string& /*step*/, uint64_t /*done*/, uint64_t /*total*/) override {}
  std::string pick_server(const ServerQuestion& question) override { return question.suggested; }
};

std::unique_ptr<PinnedRelease> pin_current(const InstallPaths& paths, const InstallState& state) {
  return state.current ? std::make_unique<PinnedRelease>(paths, state.current->ref.layout) : nullptr;
}

Launch launch_of(const PinnedRelease* pinned) {
  const std::string platform(os::platform());
  return pinned && pinned->release().launch.contains(platform) ? pinned->release().launch.at(platform) : Launch();
}

// Shows `use` the program that `install --login` named while that is there, and otherwise the release's own.
void with_login_program(const InstallPaths& paths, Audience& audience, const std::function<void(os::Command)>& use) {
  const std::vector<std::string> given = load_download_login(paths).command;
  if (!given.empty() && os::info_of_target(given.front()))
    return use({.arguments = given, .folder = std::string(parent_of(given.front()))});
  const InstallState state = load_state(paths);
  const auto pinned = pin_current(paths, state);
  const Launch launch = launch_of(pinned.get());
  if (launch.login.empty())
    fail(Fault::not_found, "the game's login program is gone; run 'sprout install' again, with --login");
  const Mounted mounted = launch.mount && state.mode == InstallMode::store
                              ? mount_install(paths, pinned->ref().layout, MountUse::other, "", "", audience)
                              : Mounted{.folder = paths.root()};
  use(command_beside(game_command(launch, mounted.folder, {}), launch.login));
}

std::string program_of(const os::Command& command) {
  return command.arguments.front().substr(command.arguments.front().rfind('/') + 1);
}

}  // namespace

void TokenKeeper::log_in_first() {
  if (first_ || !(suspected_ || load_download_login(paths_).needed)) return;
  First& first = first_.emplace();
  DownloadPass pass;
  try {
    with_login_program(paths_, audience_, [&](const os::Command& command) {
      first.program = program_of(command);
      pass = log_in(command, first.hand_off, audience_);
    });
  } catch (const Error& error) {
    first.failure = error;
    throw;
  }
  first.time = Clock::now();
  keep(std::move(pass));
}

void TokenKeeper::try_to_log_in_first() {
  try {
    log_in_first();
  } catch (const Error& error) {
    if (error.fault() == Fault::cancelled) throw;
    audience_.note(fmt::format("Could not log in for downloads: {}.", error.what()));
  }
}

bool TokenKeeper::suspect_privacy() {
  if (first_ || !os::info(paths_.state())) return false;
  suspected_ = !launch_of(pin_current(paths_, load_state(paths_)).get()).login.empty();
  return suspected_;
}

ipc::HandOff TokenKeeper::log_in_for_game(const os::Command& command) {
  if (first_ && first_->program == program_of(command)) {
    if (first_->failure) throw Error(*first_->failure);
    if (Clock::now() - first_->time < kFreshTicket) return std::move(first_->hand_off);
  }
  ipc::HandOff hand_off;
  if (DownloadPass pass = log_in(command, hand_off, audience_); !pass.lines.empty()) keep(std::move(pass));
  return hand_off;
}

void TokenKeeper::keep(DownloadPass pass) {
  // A login that gives tokens comes first from now on, and one that no longer does need not.
  if (DownloadLogin login = load_download_login(paths_); login.command.empty()) {
    login.needed = !pass.lines.empty();
    save_download_login(paths_, login);
  }
  if (pass.lines.empty()) return;
  thread_ = {};
  if (!client_) client_ = ipc::client_for(paths_);
  pass_ = std::move(pass);
  given_ = Clock::now();
  std::promise<void> promise;
  std::future<void> supplied = promise.get_future();
  thread_ =
      std::jthread([this, promise = std::move(promise)](const std::stop_token& stop) mutable { watch(stop, promise); });
  supplied.get();
}

void TokenKeeper::watch(const std::stop_token& stop, std::promise<void>& supplied) {
  bool first = true;
  while (!stop.stop_requested()) {
    try {
      client_->call(ipc::job_request({{"job", "access"}}), {}, stop, [&](const ipc::Reply& note) {
        supply(note.text == "renew", stop);
        if (std::exchange(first, false)) supplied.set_value();
      });
    } catch (const std::exception&) {
      if (first) return supplied.set_exception(std::current_exception());
    }
    // After `sprout stop`, sproutd is to start again only for a read.
    while (sleep_unless_stopped(kDaemonLookInterval, stop) && !ipc::is_daemon_running(paths_)) {
    }
  }
}

void TokenKeeper::supply(bool again, const std::stop_token& stop) {
  const auto give = [&] {
    const int64_t age = std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - given_).count();
    client_->call(ipc::job_request({{"job", "tokens"}, {"lines", pass_.lines}, {"age", age}}), {}, stop);
  };
  if (!again) return give();
  const auto before = std::pair(pass_, given_);
  try {
    renew(stop);
    give();
  } catch (const Error& error) {
    if (stop.stop_requested()) throw;
    std::tie(pass_, given_) = before;
    const std::string denial = fmt::format("the login could not be renewed: {}", error.what());
    log_error("{}", denial);
    client_->call(ipc::job_request({{"job", "tokens"}, {"denial", denial}}), {}, stop);
  }
}

void TokenKeeper::renew(const std::stop_token& stop) {
  Nobody nobody;
  const std::stop_callback on_stop(stop, [&] { nobody.source.request_stop(); });
  const std::jthread timer([&](const std::stop_token& done) {
    if (sleep_unless_stopped(kRenewalLimit, done)) nobody.source.request_stop();
  });
  with_login_program(paths_, nobody, [&](os::Command command) {
    // Never empty, as the program would then share the game's input.
    const std::string input = pass_.refresh + '\n';
    command.input = input;
    command.environment[kLoginVariable] = "refresh";
    ipc::HandOff unused;
    DownloadPass pass = log_in(command, unused, nobody);
    if (pass.lines.empty()) fail(Fault::invalid, "the login program gave no 'access' line");
    if (pass.refresh.empty()) pass.refresh = pass_.refresh;
    pass_ = std::move(pass);
  });
  given_ = Clock::now();
}

}  // namespace sprout::launcher
