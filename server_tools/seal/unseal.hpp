#pragma once

#include "core/crypto/signing.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Decrypts each build of the version that is only sealed in `repo`, and writes its objects to `into`, which may be the
// same. Returns the keys of its sealed builds. `key` is the one that it was published with.
std::vector<Hash> unseal(const Repo& repo, const std::string& version, const SigningKey& key, Repo& into);

}  // namespace sprout::ops
