#pragma once

#include "server_tools/publish/effort.hpp"
#include "server_tools/repo/pack_writer.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {

// What making deltas needs. The new release's chunks and trees are in the repo by then, so a ReleaseReader opens it
// like any other; its documents are not, so no player sees it yet.
struct PatchJob {
  const Repo& repo;
  const Release& release;
  const Layout& layout;  // all but its patches
  std::span<const EntryDraft> entries;
  std::function<Bytes(const Hash&)> read_chunk;  // any chunk of `entries`; thread-safe
  std::span<const StoredRelease> earlier;        // the releases to make patches from, newest first
  Effort effort = Effort::normal;
  PackWriter& packs;
};

// Returns Layout::patches, once all that they name is flushed.
using PatchMaker = std::function<std::vector<PatchRef>(const PatchJob&)>;

}  // namespace sprout::ops
