#pragma once

#include "core/crypto/signing.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Each line names a cause and its remedy.
struct Findings {
  std::vector<std::string> problems;  // players are, or will be, hit
  std::vector<std::string> warnings;
};

struct VerifyOptions {
  bool quick = false;  // see that packs exist and are long enough, without reading them
  std::optional<PublicKey> trusted;
};

struct Verified {
  size_t channels = 0;
  size_t layouts = 0;
  size_t packs = 0;
  uint64_t bytes = 0;  // of those packs
};

// Checks every channel, every layout and all that they name. It writes nothing, and may run beside any other command.
Verified verify_repo(const Repo& repo, const VerifyOptions& options, Findings& findings);

}  // namespace sprout::ops
