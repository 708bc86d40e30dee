#include "server_tools/publish/publish.hpp"

#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/commands/update_result.hpp"
#include "server_tools/deltas/patches.hpp"
#include "server_tools/seal/seal.hpp"

namespace sprout::ops {
namespace {

struct Arguments {
  PublishOptions options;
  std::string repo;
  std::string channel = "live";
  std::string effort = "normal";
  bool no_channel = false;
  bool required = false;
  bool sealed = false;
};

struct ReasonText {
  std::string_view name;
  std::string_view meaning;
};

// In the order of Reason.
constexpr std::array<ReasonText, 12> kReasons = {{
    {"launch", "the launch command"},
    {"on-disk", "files that must be on disk"},
    {"boot-priority", "files with boot priority"},
    {"traced-stand-in", "stand-ins for what the first trace read"},
    {"traced", "what the first trace read"},
    {"later-trace", "what the other traces need"},
    {"stand-in", "other stand-ins"},
    {"continuation", "the rest of files that the traces began"},
    {"small-file", "small files"},
    {"priority", "other files, by priority"},
    {"finer-stand-in", "finer levels of stand-ins"},
    {"full-detail", "files that have a stand-in"},
}};

const ReasonText& text_of(Reason reason) { return kReasons.at(static_cast<size_t>(reason)); }

std::string count_files(uint64_t count) { return fmt::format("{} file{}", count, count == 1 ? "" : "s"); }

std::string boot_text(const BootReport& boot, uint64_t size) {
  constexpr size_t kNamed = 3;
  std::string text = fmt::format("Boot set: {} of {} (boot_budget less {} for Sprout's programs and any branding)\n",
                                 format_size(size), format_size(boot.budget), format_size(boot.kept));
  text += fmt::format("{:>10}  needed: documents, the list of files and dictionaries\n", format_size(boot.overhead));
  for (const BootGroup& group : boot.groups) {
    text +=
        fmt::format("{:>10}  {}: {} ({})\n", format_size(group.wire_size), is_needed(group.reason) ? "needed" : "extra",
                    text_of(group.reason).meaning, count_files(group.files.size()));
    for (size_t i = 0; i < std::min(group.files.size(), kNamed); ++i) {
      text += fmt::format("{:>22}  {}\n", format_size(group.files[i].wire_size), group.files[i].path);
    }
  }
  return text;
}

Json boot_json(const BootReport& boot, uint64_t size) {
  Json files = Json::array();
  for (const BootGroup& group : boot.groups) {
    for (const BootFile& file : group.files) {
      files.push_back({{"path", file.path},
                       {"bytes", file.wire_size},
                       {"reason", text_of(group.reason).name},
                       {"needed", is_needed(group.reason)}});
    }
  }
  return {{"bytes", size}, {"budget", boot.budget}, {"overhead", boot.overhead}, {"files", std::move(files)}};
}

cli::Result describe_patches(const StoredRelease& stored, const std::vector<deltas::UpdateCost>& costs) {
  cli::Result all{Json::array()};
  for (size_t i = 0; i < costs.size(); ++i) {
    const cli::Result one = describe_update(stored.layout.patches.at(i).from_version, stored, costs[i]);
    all.json.push_back(one.json);
    all.text += one.text;
  }
  return all;
}

cli::Result describe(const Published& published, const cli::Result& patches, const Notices& notices, bool json) {
  const auto& [ref, release, layout] = published.stored;
  const cli::Result channel = published.channel
                                  ? describe_channel(*published.channel)
                                  : cli::Result{{}, "No channel changed; 'sprout-ops promote' makes it live.\n"};
  return {{{"version", ref.version},
           {"release", ref.release},
           {"layout", ref.layout},
           {"repacked", published.repacked},
           {"files", release.files},
           {"bytes", release.bytes},
           {"full_size", layout.full_size},
           {"manifest_size", release.manifest.wire_size},
           {"index_size", layout.index.wire_size},
           {"bytes_written", published.bytes_written},
           {"stand_ins_made", published.stand_ins_made},
           {"boot_set", json ? boot_json(published.boot, layout.boot_size) : Json()},
           {"patches", patches.json},
           {"channel", channel.json},
           {"warnings", notices.warnings()},
           {"notes", notices.notes()}},
          fmt::format("{} {}: {}, {}. A full download is {}, and the repo grew by {}.\n{}{}{}",
                      published.repacked ? "Repacked" : "Published", ref.version, count_files(release.files),
                      format_size(release.bytes), format_size(layout.full_size), format_size(published.bytes_written),
                      boot_text(published.boot, layout.boot_size), patches.text, channel.text)};
}

cli::Result run(const Arguments& arguments, bool json) {
  PublishOptions options = arguments.options;
  options.channel = arguments.no_channel ? std::nullopt : std::optional(arguments.channel);
  options.update = arguments.required ? Update::required : Update::optional;
  options.effort = parse_effort(arguments.effort);
  Notices notices(cli::tell);
  std::vector<deltas::UpdateCost> costs;
  options.make_patches = [&](const PatchJob& job) { return deltas::make_patches(job, notices, costs); };
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  const Published published =
      arguments.sealed ? publish_sealed(*repo, options, notices) : publish(*repo, options, notices);
  if (published.channel) tell_if_new(*repo, *published.channel);
  warn_of_expiry(*repo);
  return describe(published, describe_patches(published.stored, costs), notices, json);
}

}  // namespace

void add_publish(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    PublishOptions& options = arguments.options;
    command.text("BUILD", options.build, "The folder to ship", cli::Need::required);
    declare_repo(command, arguments.repo)
        .text("--version", options.version, "The release's name", cli::Need::required)
        .text("--key", options.key_file, "The signing key, from 'sprout-ops keygen'", cli::Need::required)
        .text("--channel", arguments.channel, "The channel to point at the release")
        .flag("--no-channel", arguments.no_channel, "Change no channel")
        .choice("--platform", options.platform, {kPlatforms.begin(), kPlatforms.end()},
                "This is the version's build for one platform")
        .text("--notes", options.notes_file, "A text file of release notes")
        .flag("--sealed", arguments.sealed, "Encrypt it until 'promote', and only announce it on the channel")
        .text("--config", options.config_file, "Rules to use in place of BUILD/sprout.toml")
        .list("--trace", options.traces, "A trace from 'sprout play --record'; may be repeated")
        .choice("--effort", arguments.effort, {"fast", "normal", "max"}, "Time spent on smaller downloads")
        .flag("--follow-links", options.follow_links, "Ship copies of what links out of the build lead to")
        .flag("--required", arguments.required, "Players must update before they play")
        .flag("--strict", options.strict, "Publish nothing if there is a warning")
        .conflict("--no-channel", "--channel")
        .conflict("--no-channel", "--required")
        .conflict("--sealed", "--required")
        .example("sprout-ops publish game --repo /srv/game --version 1.0 --key studio.key");
  };
  program.add<Arguments>("publish", "Turn a build into a release", declare,
                         [&program](const Arguments& arguments) { return run(arguments, program.prints_json()); });
}

}  // namespace sprout::ops
