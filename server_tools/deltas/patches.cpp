#include "server_tools/deltas/patches.hpp"

#include <future>

#include "server_tools/deltas/patch.hpp"

namespace sprout::ops::deltas {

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
      PatchRef patch = make_patch(old, fresh, job.effort, job.packs, job.transforms);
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
