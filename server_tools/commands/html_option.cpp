#include "server_tools/commands/html_option.hpp"

#include "core/files.hpp"
#include "core/path.hpp"
#include "server_tools/report/report.hpp"

namespace sprout::ops {

void HtmlOption::declare(cli::Command& command) {
  command.text("--html", file_, "Also write a report to this file, as one web page")
      .number("--players", players_, "For how many players the report works out the CDN's traffic (100000)");
}

void HtmlOption::check() const {
  if (players_ < 1) fail(Fault::invalid, "--players must be at least 1");
  if (!is_given()) return;
  const std::string name = fold(file_);
  const auto old = os::info_of_target(file_);
  if (!old) return;
  if (old->kind != os::FileKind::file || (old->size > 0 && !name.ends_with(".html") && !name.ends_with(".htm")))
    fail(Fault::invalid, "{} exists and is not a web page; give --html a name like report.html", file_);
}

void HtmlOption::write(const Repo& repo, const StoredRelease& release, const Json& update,
                       const Json& simulation) const {
  const std::string path = os::absolute(file_);
  make_folders(std::string(parent_of(path)));
  replace_file(path, render_report(repo, release, {update, simulation, players_}));
}

}  // namespace sprout::ops
