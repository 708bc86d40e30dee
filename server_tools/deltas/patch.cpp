#include "server_tools/deltas/patch.hpp"

#include <numeric>

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "server_tools/deltas/delta_list.hpp"
#include "server_tools/deltas/gainless_runs.hpp"
#include "server_tools/deltas/rebuilds.hpp"
#include "server_tools/deltas/solid_runs.hpp"

namespace sprout::ops::deltas {
namespace {

constexpr size_t kBatchSize = 4'000'000;       // leaves room for four times as many bytes of bases
constexpr size_t kQuickBatchSize = 1'000'000;  // stays in the processor's cache with its bases
constexpr size_t kHeldTwins = 16'000'000;

struct Settings {
  int level;  // zstd's
  CopySearch search;
  Sampling sampling;
  size_t batch_size = kBatchSize;
};

Settings settings_for(Effort effort, uint64_t target_size) {
  if (effort == Effort::fast) {
    return {
        3, {.stride = 32, .tries = 2}, {8'000'000 + 2 * target_size, 4'000'000 + target_size / 4, 8}, kQuickBatchSize};
  }
  if (effort == Effort::max) return {22, {.stride = 1, .tries = 256}, {1'000'000'000 + 256 * target_size}};
  return {19, {.stride = 2, .tries = 16}, {32'000'000 + 16 * target_size}};
}

using Keep = std::function<void(MadeDelta)>;

// Returns the targets that no twin covers. A player takes rebuilds or twins, so each kind lies in long runs.
std::vector<PieceNumber> add_rebuilds(const Change& change, const Settings& settings, const SampleIndex& index,
                                      Transforms transforms, const Keep& keep_rebuild, const Keep& keep_twin) {
  const std::vector<Opening> openings = find_openings(change, transforms);
  if (openings.empty()) return change.targets();
  const auto batches = cut_into_batches(change, openings);
  const auto size_of = [](std::span<const Opening> some) {
    return std::accumulate(some.begin(), some.end(), uint64_t{0},
                           [](uint64_t sum, const Opening& each) { return sum + each.fresh.size; });
  };
  Progress progress("Opening files", size_of(openings));
  std::vector<bool> covered(change.fresh().pieces.size());
  std::vector<MadeDelta> twins;
  size_t held = 0;
  const auto make = [&](size_t i) {
    Rebuilds made = make_rebuilds(change, batches[i], index, settings.search, settings.level, transforms);
    progress.advance(size_of(batches[i]));
    return made;
  };
  pipeline(batches.size(), make, [&](size_t i, Rebuilds made) {
    for (MadeDelta& rebuild : made.rebuilds) keep_rebuild(std::move(rebuild));
    for (MadeDelta& twin : made.twins) {
      for (const PieceNumber target : twin.targets) covered[target] = true;
      held += twin.payload.size();
      twins.push_back(std::move(twin));
    }
    if (held < kHeldTwins && i + 1 < batches.size()) return;
    for (MadeDelta& twin : std::exchange(twins, {})) keep_twin(std::move(twin));
    held = 0;
  });
  std::vector<PieceNumber> rest = change.targets();
  std::erase_if(rest, [&](PieceNumber target) { return covered[target]; });
  return rest;
}

void add_plain(const Change& change, const Settings& settings, const SampleIndex& index,
               std::span<const PieceNumber> targets, const Keep& keep) {
  uint64_t size = 0;
  for (const PieceNumber target : targets) size += change.fresh().pieces[target].size();
  Progress progress("Making deltas", size);
  const auto batches = cut_into_batches(change.fresh(), targets, settings.batch_size);
  const auto make = [&](size_t i) {
    const Batch batch = match_batch(change, batches[i], index, settings.search);
    std::vector<size_t> all(batches[i].size());
    std::iota(all.begin(), all.end(), 0);
    std::vector<MadeDelta> deltas = group_into_deltas(batch, all, settings.level);
    progress.advance(batch.targets.bytes.size());
    return deltas;
  };
  pipeline(batches.size(), make, [&](size_t, std::vector<MadeDelta> deltas) {
    for (MadeDelta& delta : deltas) keep(std::move(delta));
  });
}

void make_deltas(const Change& change, Effort effort, Transforms transforms, DeltaList& list, const Keep& keep_plain) {
  if (change.targets().empty()) return;
  const Settings settings = settings_for(effort, change.target_size());
  const SampleIndex index(change, settings.sampling);
  const auto keep_rebuild = [&](const MadeDelta& delta) { list.add(delta); };
  const std::vector<PieceNumber> rest = add_rebuilds(change, settings, index, transforms, keep_rebuild, keep_plain);
  if (transforms.empty()) return add_plain(change, settings, index, rest, keep_plain);
  SolidRuns solid(change);
  add_plain(change, settings, index, rest, [&](MadeDelta delta) {
    solid.add(delta);
    keep_plain(std::move(delta));
  });
  solid.finish(index, settings.search, settings.level, keep_rebuild);
}

}  // namespace

PatchRef make_patch(const PatchSide& old, const PatchSide& fresh, Effort effort, PackWriter& packs,
                    Transforms transforms, const std::optional<EarlierPatch>& earlier) {
  const Change pages(old.pages, fresh.pages);
  DeltaList page_deltas(pages, packs);
  make_deltas(pages, effort, {}, page_deltas, [&](const MadeDelta& delta) { page_deltas.add(delta); });

  Change files(old.files, fresh.files);
  DeltaList chunk_deltas(files, packs);
  if (earlier) reuse_deltas(*earlier, files, chunk_deltas);
  GainlessRuns runs(files, [&](const MadeDelta& delta) { chunk_deltas.add(delta); });
  make_deltas(files, effort, effort == Effort::fast ? Transforms() : transforms, chunk_deltas,
              [&](MadeDelta delta) { runs.add(std::move(delta)); });
  runs.finish();

  // A table names its deltas' packs, so it lies in a later one.
  packs.close_pack();
  page_deltas.add_tables();
  chunk_deltas.add_tables();
  packs.flush();
  return {.page_tables = page_deltas.tables(), .chunk_tables = chunk_deltas.tables()};
}

}  // namespace sprout::ops::deltas
