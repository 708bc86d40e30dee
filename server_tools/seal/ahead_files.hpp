#pragma once

#include "server_tools/seal/sealed_writer.hpp"

namespace sprout::ops {

// Writes what the players of each of `bases` would download to update to `hidden`: each piece once, in a file that
// says which of them want it. Returns those of the files' tags that a player has to pick.
std::vector<std::string> write_ahead_files(const Repo& draft, const StoredRelease& hidden,
                                           std::span<const StoredRelease> bases, SealedWriter& out);

}  // namespace sprout::ops
