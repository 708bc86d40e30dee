#include "launcher/setup/setup.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "core/crypto/sha256.hpp"
#include "core/disk_space.hpp"
#include "core/files.hpp"
#include "core/format/choices.hpp"
#include "core/format/install_plan.hpp"
#include "core/format/installer_file.hpp"
#include "core/install/own_programs.hpp"
#include "core/os/desktop/session.hpp"
#include "core/os/machine.hpp"
#include "launcher/login/carried_login.hpp"
#include "launcher/login/token_keeper.hpp"
#include "launcher/session.hpp"
#include "launcher/setup/menu.hpp"
#include "launcher/setup/own_folder.hpp"
#include "launcher/setup/trial.hpp"
#include "vfs/mount/problem.hpp"

namespace sprout::launcher::setup {
namespace {

bool holds_game(const InstallPaths& paths, const InstallPlan& plan) {
  try {
    return load_trust(paths).repo == plan.repo;
  } catch (const Error&) {
    return false;
  }
}

// The first that is free or holds this game: another studio's may have the same name.
std::string default_folder(const std::string& game, const InstallPlan& plan) {
  const std::string first = join(os::games_folder(), file_name_for(game));
  for (int number = 1;; ++number) {
    const InstallPaths paths(number == 1 ? first : fmt::format("{} ({})", first, number));
    const bool begun = os::info(paths.own()) && !os::info(paths.trust());
    const std::optional<os::FileInfo> found = os::info_of_target(paths.root());
    if (!found || begun || holds_game(paths, plan)) return paths.root();
    // Anything in it may be another shop's copy of the game, which an uninstall would then remove.
    if (found->kind == os::FileKind::folder && os::list(paths.root()).empty()) return paths.root();
  }
}

bool is_installed(const InstallPaths& paths, const InstallPlan& plan) {
  try {
    return holds_game(paths, plan) && load_state(paths).current;
  } catch (const Error&) {
    return false;
  }
}

// An old installer must not take a working install back to old programs.
void place_programs(const InstallPaths& paths, const InstallerFile& file, bool installed) {
  const OwnPrograms programs(paths);
  const std::optional<ProgramSets> sets = programs.load();
  const Bytes bundle = file.read(kProgramsPart);
  const Hash set = sha256(bundle);
  if (!installed || !sets || sets->current == set || !launcher_works(programs.folder(sets->current), paths)) {
    programs.unpack(set, decode_bundle(bundle));
    programs.change([&](ProgramSets& all) { all = {.current = set, .refused = all.refused}; });
  }
  const Bytes starter = file.starter();
  if (read_file_if_exists(programs.starter()) != starter) replace_file(programs.starter(), starter, 0755);
}

void install_game(const InstallPaths& paths, const InstallerFile& file, const InstallPlan& plan, bool plain,
                  Audience& audience) {
  const bool installed = is_installed(paths, plan);
  const uint64_t disk = plain ? plan.full_disk : plan.boot_disk;
  if (!os::info(paths.state())) require_space(paths.root(), disk);
  try {
    place_programs(paths, file, installed);
    save_branding(paths, decode_branding(file.read(kBrandingPart)));
  } catch (const Error& error) {
    if (error.fault() != Fault::no_space) throw;
    fail(Fault::no_space, "{}; this needs about {} in all, so free some space and run it again", error.what(),
         format_size(disk));
  }
  Json job = {{"job", "setup"}, {"installer", file.path()}, {"url", plan.url},
              {"ca", plan.ca},  {"key", plan.key},          {"plain", plain}};
  if (!installed) job["channel"] = plan.channel;
  Session session(paths, audience);
  // Only these need the server. The other kinds are done without it, and so leave the login to the first play.
  if (installed ? plain && load_state(paths).mode == InstallMode::store : plain || plan.stub) {
    if (!plan.login.empty()) place_carried_login(paths, plan.login, file.read(kLoginPart));
    session.tokens().log_in_first();
  }
  session.run(job);
  drop_carried_login(paths);
}

}  // namespace

std::string typed_folder(std::string text) {
  boost::trim_if(text, [](char c) { return c == ' ' || c == '"'; });
  if (text.size() > 1 && text.front() == '\'' && text.back() == '\'') text = text.substr(1, text.size() - 2);
  if (text == "~" || text.starts_with("~/") || text.starts_with("~\\")) text.replace(0, 1, os::home_folder());
  return text;
}

Offer read_offer(const std::string& installer) {
  const InstallerFile file(installer);
  const InstallPlan plan = decode_install_plan(file.read(kPlanPart));
  Offer offer{.branding = decode_branding(file.read(kBrandingPart)),
              .version = split_build_name(plan.release.version).version,
              .download = plan.stub ? plan.boot_download : 0,
              .disk = plan.plain ? plan.full_disk : plan.boot_disk,
              .full_download = plan.full_download - (plan.stub ? 0 : std::min(plan.boot_download, plan.full_download)),
              .full_disk = plan.full_disk,
              .plain = plan.plain,
              .mount_problem = plan.mount && !plan.plain ? vfs::mount_problem() : ""};
  if (plan.plain) offer.download = plan.full_download;
  offer.folder = default_folder(offer.branding.game, plan);
  offer.installed = is_installed(InstallPaths(offer.folder), plan);
  return offer;
}

InstallPaths install(const std::string& installer, const Choice& choice, Audience& audience) {
  const InstallerFile file(os::absolute(installer));
  const InstallPlan plan = decode_install_plan(file.read(kPlanPart));
  file.check_ranges();
  InstallPaths paths(os::absolute(choice.folder));
  if (os::info(paths.trust()) && !holds_game(paths, plan)) {
    fail(Fault::invalid, "{} holds another game; choose another folder", paths.root());
  }
  with_own_folder(paths, [&] { install_game(paths, file, plan, choice.plain || plan.plain, audience); });
  if (choice.fill) change_choices(paths, [&](Choices& choices) { choices.choose_fill(*choice.fill); });
  if (choice.menu_entry) add_to_menu(paths, load_branding(paths), plan.full_disk);
  return paths;
}

}  // namespace sprout::launcher::setup
