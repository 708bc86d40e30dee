#pragma once

#include "server_tools/repo/channels.hpp"

namespace sprout::ops {

struct Delegation {
  std::string repo;  // its id
  std::vector<PublicKey> publishers;
  int64_t expires = 0;
  bool after_theft = false;
};

// Adds a grant from `root`, or else one that hands over to `new_root` and then a grant from that.
void delegate(std::vector<Grant>& grants, const Delegation& delegation, const SigningKey& root,
              const std::optional<SigningKey>& new_root);

struct RekeyOptions {
  std::optional<int64_t> stolen_since;  // what was signed from then on is undone
  bool dry_run = false;
};

// Signs every channel again under the newest of the grants, and returns them. Running it again finishes the job.
std::vector<Channel> rekey(Repo& repo, const std::vector<Grant>& grants, const SigningKey& key,
                           const RekeyOptions& options);

}  // namespace sprout::ops
