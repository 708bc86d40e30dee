#include "core/crypto/signing.hpp"
#include "core/files.hpp"
#include "core/path.hpp"
#include "server_tools/commands/commands.hpp"

namespace sprout::ops {
namespace {

cli::Result keygen(const std::string& path) {
  make_folders(std::string(parent_of(path)));
  const SigningKey key = SigningKey::generate();
  key.save(path);
  return {{{"key", path}, {"public_key", path + ".pub"}, {"id", key.public_key()}},
          fmt::format("Wrote {0}, which signs releases: keep it secret, and back it up.\n"
                      "Wrote {0}.pub, which players trust.",
                      path)};
}

}  // namespace

void add_keygen(cli::Program& program) {
  const auto declare = [](cli::Command& command, std::string& path) {
    command.text("KEY", path, "Where to write the secret key; the public one goes to KEY.pub", cli::Need::required)
        .example("sprout-ops keygen studio.key");
  };
  program.add<std::string>("keygen", "Make a key that signs releases", declare, keygen);
}

}  // namespace sprout::ops
