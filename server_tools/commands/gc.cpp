#include "server_tools/upkeep/gc.hpp"

#include <fmt/format.h>

#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/repo_option.hpp"

namespace sprout::ops {
namespace {

struct Arguments {
  std::string repo;
  std::string keep = "90d";
  bool dry_run = false;
};

std::string versions_line(std::string_view label, const std::vector<std::string>& versions) {
  return versions.empty() ? "" : fmt::format("{}: {}\n", label, fmt::join(versions, ", "));
}

cli::Result run(const Arguments& arguments) {
  const GcOptions options{parse_duration(arguments.keep), arguments.dry_run};
  const Collected collected = collect_garbage(*open_repo(arguments.repo), options);
  uint64_t freed = 0;
  Json removed = Json::array();
  for (const auto& [name, size] : collected.removed) {
    freed += size;
    removed.push_back(name);
  }
  return {
      {{"dry_run", options.dry_run},
       {"freed_bytes", freed},
       {"kept_bytes", collected.kept_bytes},
       {"removed", removed},
       {"removed_versions", collected.removed_versions},
       {"kept_versions", collected.kept_versions}},
      fmt::format("{} {} in {} object{}, leaving {}.\n{}{}", options.dry_run ? "Would free" : "Freed",
                  format_size(freed), removed.size(), removed.size() == 1 ? "" : "s", format_size(collected.kept_bytes),
                  versions_line(options.dry_run ? "Would remove" : "Removed", collected.removed_versions),
                  versions_line("Kept", collected.kept_versions))};
}

}  // namespace

void add_gc(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    declare_repo(command, arguments.repo)
        .text("--keep", arguments.keep, "How long a release stays after it was last live, or published")
        .flag("--dry-run", arguments.dry_run, "Only say what would be removed")
        .example("sprout-ops gc --repo /srv/game --dry-run");
  };
  program.add<Arguments>("gc", "Remove releases that no player needs any more", declare, run);
}

}  // namespace sprout::ops
