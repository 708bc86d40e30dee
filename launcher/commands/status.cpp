#include "core/format/peer_offer.hpp"
#include "core/format/usage.hpp"
#include "core/speed_cap.hpp"
#include "ipc/daemon.hpp"
#include "launcher/actions/sharing.hpp"
#include "launcher/actions/upkeep.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"
#include "launcher/top/view.hpp"

// status and stop: what the install and its downloader are doing.
namespace sprout::launcher {
namespace {

std::string describe_metering(const Settings& settings, uint64_t used) {
  if (!settings.metered) return "";
  const std::string cap = settings.monthly_cap == 0 ? "" : " of " + format_size(settings.monthly_cap);
  const char* effect = is_cap_spent(settings, used)
                           ? "nothing is downloaded until next month, or until the cap is raised"
                           : "nothing is downloaded in the background";
  return fmt::format("Metered: {}{} used this month; {}\n", format_size(used), cap, effect);
}

std::string describe_sharing(const Settings& settings) {
  if (is_sharing_unasked(settings)) return "Sharing: off, until you choose with 'sprout config'\n";
  const Sharing now = settings.sharing_now();
  const bool capped = now == Sharing::internet && settings.cap_upload != 0;
  return fmt::format("Sharing: {}{}\n", sharing_name(now),
                     capped ? ", uploading at most " + format_speed_cap(settings.cap_upload) : "");
}

std::string describe_peers(const Json& peers) {
  if (peers.is_null()) return "";
  const auto size = [&](const char* key) { return format_size(peers.at(key).get<uint64_t>()); };
  const auto number = [&](const char* key) { return peers.at(key).get<uint64_t>(); };
  return fmt::format(
      "Peers: {} connected, on port {}; {} in and {} out in the LAN, {} in and {} out beyond it; {} kept for them{}\n",
      number("connected"), number("port"), size("from_lan"), size("to_lan"), size("from_internet"), size("to_internet"),
      size("kept"),
      number("dropped") > 0 ? fmt::format("; {} dropped for sending damaged data", number("dropped")) : "");
}

cli::Result run_status(const FolderArgument& arguments) {
  const InstallPaths paths = find_install(arguments.folder);
  Json found = status(paths, terminal());
  const Settings settings = load_settings(paths);
  const auto used = found.value<uint64_t>("used_this_month", 0);
  const bool shares = offers_sharing(paths);
  found.update({{"metered", settings.metered},
                {"monthly_cap", settings.monthly_cap},
                {"sharing", shares ? Json(sharing_name(settings.sharing_now())) : Json()}});
  const auto text = [&](const char* key) { return found.at(key).get<std::string>(); };
  const auto size = [&](const char* key) { return format_size(found.at(key).get<uint64_t>()); };
  std::string out =
      fmt::format("{} {}, channel {} of {}\n", text("name"), text("version"), text("channel"), text("url"));
  out += found.at("complete").get<bool>() ? fmt::format("Complete: {}\n", size("size"))
                                          : fmt::format("Playable: {} of {} is here\n", size("present"), size("size"));
  if (found.at("queued") > 0) out += fmt::format("Downloading at {}/s\n", size("rate"));
  if (const std::string switches = describe_switches(found.at("limits")); !switches.empty())
    out += fmt::format("Debug switches of a running 'sprout top': {}\n", switches);
  if (found.at("engine_files") > 0) out += fmt::format("Copies for the game's engine: {}\n", size("engine_files"));
  out += describe_metering(settings, used);
  if (shares) out += describe_sharing(settings) + describe_peers(found.value("peers", Json()));
  if (found.at("offline").get<bool>() && !is_cap_spent(settings, used)) out += "The server cannot be reached\n";
  if (found.value("switching", false))
    out += "In the middle of an update, which 'sprout play' or 'sprout update' finishes\n";
  if (found.at("held").get<bool>()) out += "Rolled back; 'sprout update' moves on again\n";
  if (text("update") != "none") out += fmt::format("Update {}: {}\n", text("update"), text("live"));
  if (!found.at("upcoming").is_null()) out += fmt::format("Announced: {}\n", text("upcoming"));
  if (found.value("channel_expired", false))
    out += "The channel has expired: no updates until its publisher renews it\n";
  return {found, out};
}

cli::Result stop(const FolderArgument& arguments) {
  const InstallPaths paths = find_install(arguments.folder);
  const bool running = ipc::is_daemon_running(paths);
  if (running) ipc::client_for(paths)->call({.kind = ipc::Request::Kind::stop});
  return {{{"stopped", running}}, running ? "The downloader has stopped." : "The downloader is not running."};
}

}  // namespace

void add_status(cli::Program& program) {
  program.add<FolderArgument>("status", "Show what is installed, without using the network", only_folder("status"),
                              &run_status);
}

void add_stop(cli::Program& program) {
  program.add<FolderArgument>("stop",
                              "Stop the downloader and any 'sprout mount'; a running game still gets what it reads",
                              only_folder("stop"), &stop);
}

}  // namespace sprout::launcher
