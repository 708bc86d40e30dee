#include "server_tools/deltas/patches.hpp"

#include <future>

#include "server_tools/deltas/patch.hpp"

namespace sprout::ops::deltas {
namespace {

uint32_t recipe_of(const PatchJob& job) {
  uint64_t sum = checksum("", static_cast<uint64_t>(job.effort));
  for (const Transform* transform : job.transforms) sum = checksum(transform->name, sum);
  return static_cast<uint32_t>(sum) | 1;
}

std::optional<EarlierPatch> latest_patch_from(const Hash& old, const PatchJob& job) {
  for (const StoredRelease& each : job.earlier) {
    for (const PatchRef& patch : each.layout.patches) {
      if (patch.from_release == old && patch.recipe == recipe_of(job)) return {{job.repo, patch.chunk_tables}};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<PatchRef> make_patches(const PatchJob& job, Notices& notices, std::vector<UpdateCost>& costs) {
  const std::shared_future<PatchSide> opening =
      std::async(std::launch::async, [&] { return open_side(job.repo, job.release, job.layout, &job.chunks); });
  std::vector<PatchRef> patches;
  for (const auto& [ref, release, layout] : job.earlier) {
    // A repack that moved nothing leaves the version's own players with nothing to fetch.
    if (ref.release == job.layout.release && layout.index == job.layout.index) continue;
    try {
      const PatchSide old = open_side(job.repo, release, layout, &job.chunks);
      const PatchSide& fresh = opening.get();
      PatchRef patch =
          make_patch(old, fresh, job.effort, job.packs, job.transforms, latest_patch_from(ref.release, job));
      patch.recipe = recipe_of(job);
      patch.from_version = ref.version;
      patch.from_release = ref.release;
      costs.push_back(cost_of_update(old, fresh, &patch));
      patches.push_back(std::move(patch));
    } catch (const Error& error) {
      opening.get();  // a fault of the new release is no mere warning
      if (error.fault() != Fault::corrupt && error.fault() != Fault::not_found) throw;
      notices.warn(fmt::format("there is no patch from version {}, so its players fetch whole chunks: {}", ref.version,
                               error.what()));
    }
  }
  return patches;
}

}  // namespace sprout::ops::deltas
