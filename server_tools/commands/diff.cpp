#include "server_tools/commands/diff.hpp"

#include <algorithm>
#include <future>

#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/html_option.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/commands/update_result.hpp"
#include "server_tools/deltas/file_changes.hpp"

namespace sprout::ops {
namespace {

using deltas::FileChange;

constexpr size_t kFilesShown = 20;
constexpr std::array<std::string_view, 4> kKindNames = {"added", "changed", "moved", "removed"};

struct Arguments {
  std::string from;
  std::string to;
  std::string repo;
  bool all = false;
  HtmlOption html;
};

std::string_view name_of_kind(const FileChange& change) { return kKindNames.at(static_cast<size_t>(change.kind)); }

Json files_json(const std::vector<FileChange>& changes) {
  Json files = Json::array();
  for (const FileChange& change : changes) {
    files.push_back({{"path", change.path}, {"change", name_of_kind(change)}, {"bytes", change.download}});
    if (!change.moved_from.empty()) files.back()["moved_from"] = change.moved_from;
  }
  return files;
}

std::string counts_text(const std::vector<FileChange>& changes) {
  std::string text = "Files:";
  for (const std::string_view kind : kKindNames) {
    const auto count = std::ranges::count(changes, kind, name_of_kind);
    text += fmt::format(" {} {}{}", count, kind, kind == kKindNames.back() ? ".\n" : ",");
  }
  return text;
}

std::string files_text(const std::vector<FileChange>& changes, size_t shown) {
  std::string text;
  uint64_t rest = 0;
  for (size_t i = 0; i < changes.size(); ++i) {
    const FileChange& change = changes[i];
    if (i >= shown) {
      rest += change.download;
      continue;
    }
    text += fmt::format("{:>10}  {:<8} {}{}\n", format_size(change.download), name_of_kind(change), change.path,
                        change.moved_from.empty() ? "" : fmt::format(" (from {})", change.moved_from));
  }
  if (changes.size() <= shown) return text;
  return text + fmt::format("{:>10}  {} more, which --all lists\n", format_size(rest), changes.size() - shown);
}

cli::Result diff(const Arguments& arguments) {
  arguments.html.check();
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const StoredRelease from = load_release(*repo, arguments.from);
  const StoredRelease to = load_release(*repo, arguments.to);
  if (from.ref == to.ref) fail(Fault::invalid, "both versions are {}; name two different ones", arguments.to);
  cli::Result result = describe_diff(*repo, from, to, arguments.all);
  if (arguments.html.is_given()) arguments.html.write(*repo, to, result.json, {});
  return result;
}

}  // namespace

cli::Result describe_diff(const Repo& repo, const StoredRelease& from, const StoredRelease& to, bool all) {
  auto opening = std::async(std::launch::async, [&] { return deltas::open_side(repo, to.release, to.layout); });
  const deltas::PatchSide old = deltas::open_side(repo, from.release, from.layout);
  const deltas::PatchSide fresh = opening.get();
  const auto patch = std::ranges::find(to.layout.patches, from.ref.release, &PatchRef::from_release);
  const bool patched = patch != to.layout.patches.end();
  const deltas::UpdateCost cost = deltas::cost_of_update(old, fresh, patched ? &*patch : nullptr);
  const std::vector<FileChange> changes = deltas::list_file_changes(old.files, fresh.files, cost.by_file);

  cli::Result result = describe_update(from.ref.version, to, cost);
  const std::string overhead = format_size(result.json["overhead"].get<uint64_t>());
  result.json["patch"] = patched;
  result.json["files"] = files_json(changes);
  if (!patched)
    result.text += fmt::format("No patch leads from {} to {}, so changed chunks are fetched whole.\n", from.ref.version,
                               to.ref.version);
  result.text += counts_text(changes) + files_text(changes, all ? changes.size() : kFilesShown);
  result.text += fmt::format("{:>10}  documents, the list of files and tables of deltas\n", overhead);
  return result;
}

void add_diff(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.text("V1", arguments.from, "The version that a player has", cli::Need::required)
        .text("V2", arguments.to, "The version that they update to", cli::Need::required);
    declare_repo(command, arguments.repo)
        .flag("--all", arguments.all, "List every file that differs, not only the costliest")
        .example("sprout-ops diff 1.0 1.1 --repo /srv/game");
    arguments.html.declare(command);
  };
  program.add<Arguments>("diff", "Show what an update downloads, and which files cause it", declare, diff);
}

}  // namespace sprout::ops
