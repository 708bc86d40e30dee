#include "server_tools/installer/installer.hpp"

#include "core/crypto/certificates.hpp"
#include "core/net/http.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/installer/player_programs.hpp"
#include "server_tools/repo/channels.hpp"

// installer and programs: the commands that give players Sprout's own programs.
namespace sprout::ops {
namespace {

struct ProgramsArguments {
  std::string repo;
  std::string channel = "live";
  std::string platform{os::platform()};
  std::string folder;
  std::string effort = "normal";

  cli::Command& declare(cli::Command& command) {
    return declare_repo(command, repo)
        .text("--channel", channel, "The channel that its players follow")
        .choice("--platform", platform, {kPlatforms.begin(), kPlatforms.end()}, "The players' system")
        .text("--programs", folder, "The programs-PLATFORM folder of Sprout's build, if it is not beside sprout-ops")
        .choice("--effort", effort, {"fast", "normal", "max"}, "Time spent on compressing the programs");
  }
};

// It is one call that reports no progress.
void tell_of_compression(Effort effort) {
  if (effort != Effort::fast) cli::tell("Packing Sprout's programs, which can take ten seconds or more.");
}

struct InstallerArguments : ProgramsArguments {
  InstallerOptions options;
  std::string ca;
  std::string trust;
  std::string budget;
};

struct UpdateArguments : ProgramsArguments {
  std::string key;
};

std::string describe(const MadeInstaller& made, const InstallerOptions& options) {
  std::string text =
      fmt::format("Wrote {}: {} {} for {}, {} of the {} boot_budget.\n", options.out, made.name,
                  made.plan.release.version, options.platform, format_size(made.size), format_size(made.budget));
  text += fmt::format("  {:>9}  Sprout's programs{}\n  {:>9}  branding\n", format_size(made.programs_size),
                      made.published_programs ? ", as the channel has them" : "", format_size(made.branding_size));
  if (!made.plan.login.empty()) text += fmt::format("  {:>9}  login program\n", format_size(made.login_size));
  if (made.plan.plain) {
    return text +
           fmt::format("It downloads all {} as plain files before first play.", format_size(made.plan.full_download));
  }
  if (made.plan.stub)
    return text + fmt::format("It downloads {} before first play.", format_size(made.plan.boot_download));
  return text + fmt::format("  {:>9}  boot set", format_size(made.boot_set_size()));
}

cli::Result installer(const InstallerArguments& arguments) {
  InstallerOptions options = arguments.options;
  options.url = net::check_repo_url(options.url);
  options.channel = arguments.channel;
  options.platform = arguments.platform;
  options.programs = arguments.folder;
  options.effort = parse_effort(arguments.effort);
  if (!arguments.ca.empty()) options.ca = load_certificates(arguments.ca);
  if (!arguments.budget.empty()) options.budget = parse_size(arguments.budget);
  if (!arguments.trust.empty()) options.key = load_public_key(arguments.trust);
  for (const std::string* text : {&options.name, &options.look.studio}) {
    if (!is_utf8(*text) || std::ranges::any_of(*text, [](unsigned char c) { return c < ' '; })) {
      fail(Fault::invalid, "--name and --studio take one line of UTF-8 text");
    }
  }
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  options.before_packing = [&] { tell_of_compression(options.effort); };
  const MadeInstaller made = make_installer(*repo, options);
  return {{{"file", options.out},
           {"version", made.plan.release.version},
           {"platform", options.platform},
           {"size", made.size},
           {"programs_size", made.programs_size},
           {"branding_size", made.branding_size},
           {"boot_budget", made.budget},
           {"stub", made.plan.stub},
           {"plain", made.plan.plain},
           {"key", made.plan.key}},
          describe(made, options)};
}

cli::Result programs(const UpdateArguments& arguments) {
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  read_channel(*repo, arguments.channel);
  ChannelWriter writer(*repo, arguments.channel, SigningKey::load(arguments.key));
  const Effort effort = parse_effort(arguments.effort);
  tell_of_compression(effort);
  const Bytes bundle = PlayerPrograms(arguments.platform, arguments.folder).bundle(effort);
  const ProgramsRef ref = store_programs(*repo, bundle);
  const Channel channel = writer.change(fmt::format("programs for {}", arguments.platform),
                                        [&](Channel& edited) { edited.programs[arguments.platform] = ref; });
  return {{{"channel", channel.name},
           {"sequence", channel.sequence},
           {"platform", arguments.platform},
           {"hash", ref.hash},
           {"size", ref.size}},
          fmt::format("Launchers for {} on the channel '{}' now update themselves to these programs ({}).",
                      arguments.platform, channel.name, format_size(ref.size))};
}

}  // namespace

void add_installer(cli::Program& program) {
  const auto declare = [](cli::Command& command, InstallerArguments& arguments) {
    InstallerOptions& options = arguments.options;
    arguments.declare(command)
        .text("--url", options.url, "Where players reach the repo", cli::Need::required)
        .text("--out", options.out, "The file to write", cli::Need::required)
        .flag("--stub", options.stub, "Leave out the boot set, which the installer then downloads")
        .flag("--plain", options.plain, "Install ordinary files, all downloaded before first play")
        .text("--login", options.login, "A private game's login program, for what is downloaded before first play")
        .text("--name", options.name, "The game's name, in place of the published one")
        .text("--studio", options.look.studio, "The studio's name, likewise")
        .text("--icon", options.look.icon, "A square PNG, likewise")
        .text("--banner", options.look.banner, "A PNG or JPEG for the window, likewise")
        .text("--budget", arguments.budget, "The most that the file may take, such as 40MB, in place of boot_budget")
        .text("--trust", arguments.trust, "Refuse unless the channel descends from this public key")
        .text("--ca", arguments.ca, "Have players also trust this PEM certificate for HTTPS")
        .example("sprout-ops installer --repo /srv/kart --url https://cdn.example.com/kart --out kart-setup");
  };
  program.add<InstallerArguments>("installer", "Make the one file that a player downloads and opens", declare,
                                  installer);
}

void add_programs(cli::Program& program) {
  const auto declare = [](cli::Command& command, UpdateArguments& arguments) {
    arguments.declare(command)
        .text("--key", arguments.key, "The signing key", cli::Need::required)
        .example("sprout-ops programs --repo /srv/kart --key studio.key --platform windows");
  };
  program.add<UpdateArguments>("programs", "Publish the launcher and downloader, for installs to update themselves",
                               declare, programs);
}

}  // namespace sprout::ops
