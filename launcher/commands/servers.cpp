#include "core/format/chain_files.hpp"
#include "core/format/servers_json.hpp"
#include "core/install/pinned_release.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"
#include "launcher/login/token_keeper.hpp"
#include "launcher/server_survey.hpp"
#include "launcher/session.hpp"

namespace sprout::launcher {
namespace {

bool refresh(const InstallPaths& paths) {
  try {
    Session session(paths, terminal());
    session.tokens().log_in_first();
    session.run({{"job", "check"}});
    return true;
  } catch (const Error& error) {
    cli::tell(fmt::format("Using the last verified list, as it could not be refreshed: {}.", error.what()));
    return false;
  }
}

cli::Result servers(const FolderArgument& arguments) {
  const InstallPaths paths = find_install(arguments.folder);
  const bool fresh = refresh(paths);
  const InstallState state = load_state(paths);
  const std::string version = split_build_name(current_release(paths, state).ref.version).version;
  const std::vector<SurveyedServer> surveyed = survey(load_servers(paths));
  Json list = Json::array();
  for (const auto& [server, ping] : surveyed) {
    Json& item = list.emplace_back(server);
    item["ping_ms"] = ping ? Json(Seconds(*ping).count() * 1000) : Json();
    item["accepts_release"] = server.accepts(version);
  }
  return {{{"version", version}, {"fresh", fresh}, {"servers", list}},
          surveyed.empty() ? "The game lists no servers." : show_servers(surveyed, version)};
}

}  // namespace

void add_servers(cli::Program& program) {
  program.add<FolderArgument>("servers", "Show the game's servers, with their status, ping and releases",
                              only_folder("servers"), &servers);
}

}  // namespace sprout::launcher
