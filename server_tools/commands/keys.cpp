#include "core/files.hpp"
#include "core/units.hpp"
#include "server_tools/commands/channel_result.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/commands/iso_time.hpp"
#include "server_tools/commands/repo_option.hpp"
#include "server_tools/repo/grants.hpp"
#include "server_tools/repo/rekey.hpp"

// keys, delegate and rekey: who may sign a repo's channels.
namespace sprout::ops {
namespace {

struct Arguments {
  std::string file;
  std::string repo;
  std::string repo_id;
  std::string key;
  std::string new_root;
  std::vector<std::string> publishers;
  std::string lifetime = "730d";
  std::string stolen_since;
  bool stolen = false;
  bool dry_run = false;
};

cli::Result describe(const Grant& grant) {
  std::string text = fmt::format("Repo id: {}\nRoot key: {}\n", grant.repo, grant.root.hex());
  for (const PublicKey& key : grant.publishers) text += fmt::format("Publishing key: {}\n", key.hex());
  text += grant.number == 0 ? "The root key signs channels itself.\n"
                            : fmt::format("Grant {} ends on {}.\n", grant.number, format_time(grant.expires));
  return {{{"repo", grant.repo},
           {"root", grant.root},
           {"publishers", grant.publishers},
           {"grant", grant.number},
           {"expires", grant.number == 0 ? Json() : Json(grant.expires)}},
          text};
}

std::vector<Grant> load_grants(const std::string& path) {
  std::vector<Grant> grants = decode_grants(read_file(path), path);
  check_grants(grants, path);
  return grants;
}

cli::Result keys(const Arguments& arguments) {
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  warn_of_expiry(*repo);
  if (const std::vector<Grant> grants = read_grants(*repo); !grants.empty()) return describe(grants.back());
  const std::vector<std::string> names = repo->list("channels");
  const SignedChannel stored = read_channel(*repo, names.empty() ? "live" : names.front());
  const std::vector<Grant>& grants = stored.channel.grants;
  return describe(grants.empty() ? Grant{.repo = stored.channel.repo, .root = stored.root} : grants.back());
}

// The root key may be on a machine with no network, so a repo is read only where the file cannot say.
std::string first_repo_id(const Arguments& arguments, std::vector<Grant>& grants) {
  if (!arguments.repo_id.empty()) return arguments.repo_id;
  if (arguments.repo.empty()) {
    fail(Fault::invalid,
         "{} is new, so say which repo it is for: give --repo, or the --repo-id that 'sprout-ops keys' shows",
         arguments.file);
  }
  const std::unique_ptr<Repo> repo = open_repo(arguments.repo);
  grants = read_grants(*repo);
  if (!grants.empty()) return grants.back().repo;
  const std::vector<Channel> channels = read_channels(*repo);
  return channels.empty() ? establish_repo_id(*repo) : channels.front().repo;
}

cli::Result run_delegate(const Arguments& arguments) {
  if (arguments.publishers.empty()) fail(Fault::invalid, "name the key that may publish: give --publisher KEY.pub");
  const SigningKey root = SigningKey::load(arguments.key);
  std::optional<SigningKey> new_root;
  if (!arguments.new_root.empty()) new_root = SigningKey::load(arguments.new_root);
  Delegation delegation{.expires = unix_time() + parse_lifetime(arguments.lifetime), .after_theft = arguments.stolen};
  for (const std::string& path : arguments.publishers) delegation.publishers.push_back(load_public_key(path));
  std::vector<Grant> grants;
  if (os::info(arguments.file)) grants = load_grants(arguments.file);
  delegation.repo = grants.empty() ? first_repo_id(arguments, grants) : grants.back().repo;
  delegate(grants, delegation, root, new_root);
  replace_file(arguments.file, encode_grants(grants));
  cli::Result result = describe(grants.back());
  result.text +=
      fmt::format("Wrote {0}, which holds no secret. 'sprout-ops rekey {0}' puts it in force.\n", arguments.file);
  return result;
}

cli::Result run_rekey(const Arguments& arguments) {
  RekeyOptions options{.dry_run = arguments.dry_run};
  const std::vector<Grant> grants = load_grants(arguments.file);
  if (!arguments.stolen_since.empty()) {
    options.stolen_since = parse_time(arguments.stolen_since);
    if (grants.back().last_theft != grants.back().number) {
      fail(Fault::invalid, "the newest grant in {} reports no theft; run 'sprout-ops delegate' with --stolen",
           arguments.file);
    }
  }
  cli::Result result =
      describe_channels(rekey(*open_repo(arguments.repo), grants, SigningKey::load(arguments.key), options));
  result.text += arguments.dry_run ? "That is what it would sign; nothing changed.\n" : describe(grants.back()).text;
  return result;
}

}  // namespace

void add_keys(cli::Program& program) {
  program.add<Arguments>(
      "keys", "Show which keys may sign the repo's channels",
      [](cli::Command& command, Arguments& arguments) {
        declare_repo(command, arguments.repo).example("sprout-ops keys --repo /srv/game");
      },
      keys);
  program.add<Arguments>(
      "delegate", "With the root key, name the publishing keys and revoke all others; needs no network",
      [](cli::Command& command, Arguments& arguments) {
        command
            .text("FILE", arguments.file, "The file of grants to add to, which is made if need be", cli::Need::required)
            .text("--root", arguments.key, "The root key: the one that players trust", cli::Need::required)
            .list("--publisher", arguments.publishers, "The .pub of a key that may sign channels; may be repeated")
            .text("--new-root", arguments.new_root, "A key that replaces the root key")
            .text("--for", arguments.lifetime, "How long the grant lasts")
            .flag("--stolen", arguments.stolen, "A key that this revokes was stolen, so undo what it signed")
            .text("--repo", arguments.repo, "For a new FILE: the repo")
            .text("--repo-id", arguments.repo_id, "For a new FILE, offline: the id that 'sprout-ops keys' shows")
            .conflict("--repo", "--repo-id")
            .example("sprout-ops delegate keys.json --root studio.key --publisher ci.key.pub --repo /srv/game");
      },
      run_delegate);
  program.add<Arguments>(
      "rekey", "Sign every channel again under the grants that 'delegate' wrote",
      [](cli::Command& command, Arguments& arguments) {
        command.text("FILE", arguments.file, "The file of grants", cli::Need::required);
        declare_repo(command, arguments.repo)
            .text("--key", arguments.key, "A publishing key that its newest grant names", cli::Need::required)
            .text("--stolen-since", arguments.stolen_since, "After a theft: return the channels to how they were then")
            .flag("--dry-run", arguments.dry_run, "Only show what the channels would say")
            .example("sprout-ops rekey keys.json --repo /srv/game --key ci.key");
      },
      run_rekey);
}

}  // namespace sprout::ops
