#pragma once

#include "core/codec/transform.hpp"
#include "server_tools/deltas/reuse.hpp"
#include "server_tools/publish/effort.hpp"
#include "server_tools/repo/pack_writer.hpp"

namespace sprout::ops::deltas {

// Makes deltas for the pages and chunks of `fresh` that `old` lacks, and flushes them and their tables to new packs.
// The result does not yet name the old release.
PatchRef make_patch(const PatchSide& old, const PatchSide& fresh, Effort effort, PackWriter& packs,
                    Transforms transforms = {}, const std::optional<EarlierPatch>& earlier = {});

}  // namespace sprout::ops::deltas
