#pragma once

#include "server_tools/deltas/update_cost.hpp"
#include "server_tools/publish/notices.hpp"
#include "server_tools/publish/patch_job.hpp"

namespace sprout::ops::deltas {

// Makes a patch from each of the job's earlier releases, and appends what each costs a player to `costs`.
// A release that proves damaged gets a warning and no patch.
std::vector<PatchRef> make_patches(const PatchJob& job, Notices& notices, std::vector<UpdateCost>& costs);

}  // namespace sprout::ops::deltas
