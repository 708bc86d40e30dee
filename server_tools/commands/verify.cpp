#include "server_tools/upkeep/verify.hpp"

#include "core/crypto/certificates.hpp"
#include "core/net/http.hpp"
#include "core/os/process.hpp"
#include "core/printable.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/verify_url/verify_url.hpp"

namespace sprout::ops {
namespace {

struct Arguments {
  std::string repo;
  std::string trust;
  std::string url;
  std::string ca;
  bool quick = false;
};

cli::Result describe(const Verified& verified, const Findings& findings, bool quick) {
  std::string text =
      fmt::format("Channels: {}. Layouts: {}. Packs: {}, with {}{}.\n", verified.channels, verified.layouts,
                  verified.packs, format_size(verified.bytes), quick ? " that were not read" : "");
  for (const std::string& warning : findings.warnings) cli::tell("warning: " + printable(warning));
  for (const std::string& problem : findings.problems) cli::tell("problem: " + printable(problem));
  text += findings.problems.empty() ? "No problems.\n" : fmt::format("Problems: {}.\n", findings.problems.size());
  return {{{"ok", findings.problems.empty()},
           {"channels", verified.channels},
           {"layouts", verified.layouts},
           {"packs", verified.packs},
           {"bytes", verified.bytes},
           {"problems", findings.problems},
           {"warnings", findings.warnings}},
          text,
          findings.problems.empty() ? 0 : 1};
}

cli::Result run(const Arguments& arguments) {
  VerifyOptions options{.quick = arguments.quick};
  if (!arguments.trust.empty()) options.trusted = load_public_key(arguments.trust);
  UrlOptions served{.access = os::environment("SPROUT_ACCESS").value_or(""), .quick = arguments.quick};
  if (!arguments.url.empty()) served.url = net::check_repo_url(arguments.url);
  if (!arguments.ca.empty()) served.ca = load_certificates(arguments.ca);
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  Findings findings;
  const Verified verified = verify_repo(*repo, options, findings);
  if (served.url.empty()) return describe(verified, findings, arguments.quick);
  const std::vector<std::string> addresses = verify_url(*repo, served, findings);
  cli::Result result = describe(verified, findings, arguments.quick);
  result.json["addresses"] = addresses;
  result.text.insert(0, fmt::format("Addresses: {}. ", addresses.size()));
  return result;
}

}  // namespace

void add_verify(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    declare_repo(command, arguments.repo)
        .text("--trust", arguments.trust, "The public key that players trust, which every channel must lead back to")
        .text("--url", arguments.url, "Also check what players get from this address, and from each mirror")
        .text("--ca", arguments.ca, "Also trust this PEM certificate for HTTPS")
        .flag("--quick", arguments.quick, "Only see that packs exist and are long enough")
        .example("sprout-ops verify --repo /srv/game --trust studio.key.pub");
  };
  program.add<Arguments>("verify", "Check that a repo is whole", declare, run);
}

}  // namespace sprout::ops
