#include "launcher/actions/releases.hpp"

#include "core/format/chain_files.hpp"
#include "core/format/choices.hpp"
#include "launcher/actions/reports.hpp"
#include "launcher/actions/sharing.hpp"
#include "launcher/login/carried_login.hpp"
#include "launcher/setup/own_folder.hpp"

namespace sprout::launcher {
namespace {

Json run_update(const InstallPaths& paths, Json job, Audience& audience) {
  agrees_to_reports(paths, audience);
  ask_about_sharing(paths, audience);
  job["job"] = "update";
  Json outcome = Session(paths, audience).run(job);
  drop_carried_login(paths);  // if this finished what an installer began
  return outcome;
}

Json install_job(const InstallRequest& request) {
  Json job = {{"job", "install"},
              {"url", request.url},
              {"key", request.key},
              {"plain", request.plain},
              {"depth", request.depth}};
  if (!request.channel.empty()) job["channel"] = request.channel;
  if (!request.ca.empty()) job["ca"] = request.ca;
  if (!request.tags.empty() || !request.skipped_tags.empty()) {
    job.update({{"tags", request.tags}, {"skipped_tags", request.skipped_tags}});
  }
  return job;
}

void save_choices(const InstallPaths& paths, const InstallRequest& request) {
  if (!request.sharing && request.seed_addresses.empty() && !request.metered) return;
  change_choices(paths, [&](Settings& settings) {
    if (request.sharing) settings.sharing = request.sharing;
    if (!request.seed_addresses.empty()) settings.seed_addresses = request.seed_addresses;
    settings.metered |= request.metered;
  });
}

}  // namespace

Json install(const InstallPaths& paths, const InstallRequest& request, Audience& audience) {
  Json outcome;
  setup::with_own_folder(paths, [&] {
    if (!request.login.empty()) save_download_login(paths, {true, request.login});
    save_choices(paths, request);
    outcome = Session(paths, audience).run(install_job(request));
  });
  return outcome;
}

Json update(const InstallPaths& paths, const std::string& depth, bool ahead, Audience& audience) {
  return run_update(paths, {{"depth", depth}, {"ahead", ahead}}, audience);
}

Json update_to_play(const InstallPaths& paths, Audience& audience) {
  return run_update(paths, {{"depth", "boot"}, {"fill_follows", true}}, audience);
}

Json switch_channel(const InstallPaths& paths, const std::string& channel, Audience& audience) {
  const InstallState state = load_state(paths);
  const InstallRequest request{.url = state.url,
                               .key = load_trust(paths).keys.at(0),
                               .channel = channel,
                               .plain = state.mode == InstallMode::plain};
  return install(paths, request, audience);
}

Json roll_back(const InstallPaths& paths, Audience& audience) {
  return Session(paths, audience).run({{"job", "rollback"}});
}

}  // namespace sprout::launcher
