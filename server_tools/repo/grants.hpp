#pragma once

#include "core/format/keys.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Fails unless each grant is signed by the root key that the one before it names, and the last names publishers.
void check_grants(const std::vector<Grant>& grants, std::string_view what);
// Empty for a repo that has a single key.
std::vector<Grant> read_grants(const Repo& repo);
// Those that a client needs, whichever root key it starts from: each that replaces the root, and the last.
std::vector<Grant> grants_for_channel(const std::vector<Grant>& grants);
void check_unexpired(const Grant& grant);

}  // namespace sprout::ops
