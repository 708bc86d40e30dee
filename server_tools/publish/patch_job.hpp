#pragma once

#include "core/codec/transform.hpp"
#include "server_tools/publish/effort.hpp"
#include "server_tools/repo/pack_writer.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {

class ChunkTable;

// What making deltas needs. The new release's chunks and trees are in the repo by then, so a ReleaseReader opens it
// like any other; its documents are not, so no player sees it yet.
struct PatchJob {
  const Repo& repo;
  const Release& release;
  const Layout& layout;  // all but its patches
  const ChunkTable& chunks;
  std::span<const StoredRelease> earlier;  // the releases to make patches from, newest first
  Effort effort = Effort::normal;
  PackWriter& packs;
  Transforms transforms;
};

// Returns Layout::patches, once all that they name is flushed.
using PatchMaker = std::function<std::vector<PatchRef>(const PatchJob&)>;

}  // namespace sprout::ops
