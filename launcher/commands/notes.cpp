#include "core/format/notes.hpp"

#include <sstream>

#include "core/printable.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/session.hpp"

namespace sprout::launcher {
namespace {

cli::Result notes(const FolderArgument& arguments) {
  cli::Result result{{{"notes", Json::array()}}};
  for (const ReleaseNotes& each : load_notes(find_install(arguments.folder))) {
    result.json["notes"].push_back({{"version", each.version}, {"text", each.text}});
    result.text += fmt::format("{}Version {}\n", result.text.empty() ? "" : "\n", each.version);
    std::istringstream lines(each.text);
    for (std::string line; std::getline(lines, line);) {
      std::ranges::replace(line, '\t', ' ');
      result.text += fmt::format("  {}\n", printable(line));
    }
  }
  if (result.text.empty()) result.text = "There are no release notes.";
  return result;
}

}  // namespace

void add_notes(cli::Program& program) {
  program.add<FolderArgument>("notes", "Show the release notes, without using the network", only_folder("notes"),
                              &notes);
}

}  // namespace sprout::launcher
