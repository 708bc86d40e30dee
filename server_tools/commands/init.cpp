#include "core/config/config.hpp"
#include "core/files.hpp"
#include "core/path.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/init/proposal.hpp"

namespace sprout::ops {
namespace {

struct InitArguments {
  std::string build;
  std::string out;
};

cli::Result init(const InitArguments& arguments) {
  const std::string proposal = propose_config(survey_build(arguments.build));
  const std::string path = arguments.out.empty() ? join(arguments.build, kConfigName) : arguments.out;
  if (!create_file(path, proposal)) {
    fail(Fault::invalid, "{} exists already and was left alone; use --out FILE to write a proposal elsewhere", path);
  }
  return {{{"config", path}}, fmt::format("Wrote {}. Check its guesses, then run `sprout-ops publish`.", path)};
}

}  // namespace

void add_init(cli::Program& program) {
  const auto declare = [](cli::Command& command, InitArguments& arguments) {
    command.text("BUILD", arguments.build, "The folder that you ship", cli::Need::required)
        .text("--out", arguments.out, "Where to write it, if not to BUILD/sprout.toml")
        .example("sprout-ops init build");
  };
  program.add<InitArguments>("init", "Propose a commented sprout.toml for a build", declare, init);
}

}  // namespace sprout::ops
