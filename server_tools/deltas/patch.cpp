#include "server_tools/deltas/patch.hpp"

#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "server_tools/deltas/delta_list.hpp"
#include "server_tools/deltas/gainless_runs.hpp"

namespace sprout::ops::deltas {
namespace {

constexpr size_t kBatchSize = 4'000'000;  // leaves room for four times as many bytes of bases

struct Settings {
  int level;  // zstd's
  CopySearch search;
  // The bytes of the old release that are searched for bases: these, and so many more for each byte of the targets.
  uint64_t least_read;
  uint64_t read_factor;
};

Settings settings_for(Effort effort) {
  if (effort == Effort::fast) return {3, {.stride = 16, .tries = 2}, 8'000'000, 2};
  if (effort == Effort::max) return {22, {.stride = 1, .tries = 256}, 1'000'000'000, 256};
  return {19, {.stride = 2, .tries = 16}, 32'000'000, 16};
}

void make_deltas(const Change& change, const Settings& settings, const std::function<void(MadeDelta)>& keep) {
  if (change.targets().empty()) return;
  Progress progress("Making deltas", change.target_size());
  const SampleIndex index(change, settings.least_read + settings.read_factor * change.target_size());
  const auto batches = cut_into_batches(change.fresh(), change.targets(), kBatchSize);
  const auto make = [&](size_t i) {
    const Batch batch = match_batch(change, batches[i], index, settings.search);
    std::vector<MadeDelta> deltas = group_into_deltas(batch, settings.level);
    progress.advance(batch.targets.bytes.size());
    return deltas;
  };
  pipeline(batches.size(), make, [&](size_t, std::vector<MadeDelta> deltas) {
    for (MadeDelta& delta : deltas) keep(std::move(delta));
  });
}

}  // namespace

PatchRef make_patch(const PatchSide& old, const PatchSide& fresh, Effort effort, PackWriter& packs) {
  const Settings settings = settings_for(effort);

  const Change pages(old.pages, fresh.pages);
  DeltaList page_deltas(pages, packs);
  make_deltas(pages, settings, [&](const MadeDelta& delta) { page_deltas.add(delta); });

  const Change files(old.files, fresh.files);
  DeltaList chunk_deltas(files, packs);
  GainlessRuns runs(files, [&](const MadeDelta& delta) { chunk_deltas.add(delta); });
  make_deltas(files, settings, [&](MadeDelta delta) { runs.add(std::move(delta)); });
  runs.finish();

  // A table names its deltas' packs, so it lies in a later one.
  packs.flush();
  page_deltas.add_tables();
  chunk_deltas.add_tables();
  packs.flush();
  return {.page_tables = page_deltas.tables(), .chunk_tables = chunk_deltas.tables()};
}

}  // namespace sprout::ops::deltas
