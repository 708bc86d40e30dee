#include "server_tools/deltas/patches.hpp"

#include <algorithm>
#include <future>

#include "server_tools/deltas/patch.hpp"

namespace sprout::ops::deltas {
namespace {

uint32_t recipe_of(const PatchJob& job) {
  uint64_t sum = checksum(SPROUT_VERSION, static_cast<uint64_t>(job.effort));
  for (const Transform* transform : job.transforms) sum = checksum(transform->name, sum);
  return static_cast<uint32_t>(sum) | 1;
}

// Keeps the release that it last opened, as most patches come from the newest.
class EarlierPatches {
 public:
  explicit EarlierPatches(const PatchJob& job) : job_(job) {}

  // Valid until the next call.
  std::optional<EarlierPatch> latest_from(const Hash& old) {
    if (job_.effort == Effort::max) return std::nullopt;
    for (const StoredRelease& each : job_.earlier) {
      const auto patch = std::ranges::find(each.layout.patches, old, &PatchRef::from_release);
      if (patch == each.layout.patches.end() || patch->recipe != recipe_of(job_) || each.ref.release == old) continue;
      if (open(each)) return {{job_.repo, files_, patch->chunk_tables}};
    }
    return std::nullopt;
  }

 private:
  bool open(const StoredRelease& stored) try {
    if (opened_ != &stored) files_ = open_side(job_.repo, stored.release, stored.layout).files;
    opened_ = &stored;
    return true;
  } catch (const Error& error) {  // the patch from that release warns of it
    if (error.fault() != Fault::corrupt && error.fault() != Fault::not_found) throw;
    return false;
  }

  const PatchJob& job_;
  const StoredRelease* opened_ = nullptr;
  Content files_;
};

}  // namespace

std::vector<PatchRef> make_patches(const PatchJob& job, Notices& notices, std::vector<UpdateCost>& costs) {
  const std::shared_future<PatchSide> opening =
      std::async(std::launch::async, [&] { return open_side(job.repo, job.release, job.layout, &job.chunks); });
  EarlierPatches earlier(job);
  std::vector<PatchRef> patches;
  for (const auto& [ref, release, layout] : job.earlier) {
    // A repack that moved nothing leaves the version's own players with nothing to fetch.
    if (ref.release == job.layout.release && layout.index == job.layout.index) continue;
    try {
      const PatchSide old = open_side(job.repo, release, layout, &job.chunks);
      const PatchSide& fresh = opening.get();
      PatchRef patch = make_patch(old, fresh, job.effort, job.packs, job.transforms, earlier.latest_from(ref.release));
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
