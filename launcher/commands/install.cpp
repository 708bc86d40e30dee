#include "core/crypto/signing.hpp"
#include "core/files.hpp"
#include "core/os/file.hpp"
#include "ipc/daemon.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/session.hpp"

// install, update and rollback: the commands that choose the release.
namespace sprout::launcher {
namespace {

struct DepthArguments {
  std::string folder;
  bool all = false;
  bool fill = false;

  void declare(cli::Command& command) {
    command.flag("--all", all, "Download everything, not only what is needed to start")
        .flag("--fill", fill, "Download everything but on-demand content")
        .conflict("--all", "--fill");
  }
  std::string depth() const {
    if (all) return "all";
    return fill ? "fill" : "boot";
  }
};

struct UpdateArguments : DepthArguments {
  bool ahead = false;
};

struct InstallArguments : DepthArguments {
  std::string url;
  std::string key;
  std::string channel;
  std::string ca;
  bool plain = false;
  std::vector<std::string> tags;
  std::vector<std::string> skipped_tags;
};

cli::Result describe(const Json& outcome, std::string_view verb) {
  const auto downloaded = outcome.at("downloaded").get<uint64_t>();
  const std::string release =
      fmt::format("{} {}", outcome.at("name").get<std::string>(), outcome.at("version").get<std::string>());
  if (!outcome.at("changed").get<bool>() && downloaded == 0) return {outcome, release + " is up to date."};
  return {outcome,
          fmt::format("{} {} ({} downloaded). {}", verb, release, format_size(downloaded),
                      outcome.at("complete").get<bool>() ? "It is complete."
                                                         : "It is ready to play; the rest arrives as you do.")};
}

// Leaves nothing behind when the address or the key was wrong.
void undo_empty_install(const InstallPaths& paths, bool made_root) {
  if (os::info(paths.state())) return;
  {
    const os::File lock(paths.daemon_lock(), os::Open::edit_or_create);
    if (!ipc::take_daemon_lock(lock)) return;
    remove_tree(paths.own());
  }
  os::remove_folder(paths.own());  // on Windows the open lock may have kept it
  if (made_root) os::remove_folder(paths.root());
}

cli::Result install(const InstallArguments& arguments) {
  Json job = {{"job", "install"},
              {"url", arguments.url},
              {"key", load_public_key(arguments.key)},
              {"plain", arguments.plain},
              {"depth", arguments.depth()}};
  if (!arguments.channel.empty()) job["channel"] = arguments.channel;
  if (!arguments.tags.empty() || !arguments.skipped_tags.empty()) {
    job.update({{"tags", arguments.tags}, {"skipped_tags", arguments.skipped_tags}});
  }
  if (!arguments.ca.empty()) {
    job["ca"] = read_file(arguments.ca);
    if (job["ca"].get<std::string>().find("BEGIN CERTIFICATE") == std::string::npos) {
      fail(Fault::invalid, "{} holds no PEM certificate", arguments.ca);
    }
  }
  const InstallPaths paths(os::absolute(arguments.folder));
  const bool made_root = !os::info(paths.root());
  const bool made_own = !os::info(paths.own());
  make_folders(paths.own());
  try {
    return describe(Session(paths).run(job), "Installed");
  } catch (const Error&) {
    if (made_own) undo_empty_install(paths, made_root);
    throw;
  }
}

}  // namespace

void add_install(cli::Program& program) {
  program.add<InstallArguments>(
      "install", "Install a game, or resume installing it",
      [](cli::Command& command, InstallArguments& arguments) {
        command.text("URL", arguments.url, "Where the game's repo is served", cli::Need::required);
        declare_folder(command, arguments.folder)
            .text("--trust", arguments.key, "The publisher's public key, KEY.pub", cli::Need::required)
            .text("--channel", arguments.channel, "The channel to follow; at first, live")
            .flag("--plain", arguments.plain, "Install ordinary files, all of them")
            .list("--tag", arguments.tags, "Also get this optional content, such as lang:de")
            .list("--skip-tag", arguments.skipped_tags, "Leave this content until the game reads it")
            .text("--ca", arguments.ca, "Also trust this PEM certificate for HTTPS")
            .example("sprout install https://cdn.example.com/kart ~/Games/kart --trust kart.key.pub");
        arguments.declare(command);
      },
      &install);
}

void add_update(cli::Program& program) {
  program.add<UpdateArguments>(
      "update", "Move to the channel's release",
      [](cli::Command& command, UpdateArguments& arguments) {
        arguments.declare(declare_folder(command, arguments.folder).example("sprout update ~/Games/kart --all"));
        command.flag("--ahead", arguments.ahead, "Also download an announced release, before it is live");
      },
      [](const UpdateArguments& arguments) {
        const Json outcome = Session(find_install(arguments.folder))
                                 .run({{"job", "update"}, {"depth", arguments.depth()}, {"ahead", arguments.ahead}});
        return describe(outcome, outcome.at("changed").get<bool>() ? "Updated to" : "Installed");
      });
}

void add_rollback(cli::Program& program) {
  program.add<FolderArgument>(
      "rollback", "Return to the previous release, and stay there until the next update",
      [](cli::Command& command, FolderArgument& arguments) { declare_folder(command, arguments.folder); },
      [](const FolderArgument& arguments) {
        return describe(Session(find_install(arguments.folder)).run({{"job", "rollback"}}), "Returned to");
      });
}

}  // namespace sprout::launcher
