#include "server_tools/publish/dictionary.hpp"

#define ZDICT_STATIC_LINKING_ONLY
#include <zdict.h>

#include <algorithm>
#include <unordered_set>

#include "core/crypto/sha256.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kMaxDictionaries = 4;  // every player downloads them all
constexpr uint64_t kSampleSize = 4'000'000;
constexpr uint64_t kQuickSampleSize = 1'600'000;  // still enough for a dictionary of the full size
constexpr size_t kMaxSamples = 8'000;
constexpr size_t kMinSamples = 32;
constexpr size_t kHoldOutEvery = 5;
constexpr int kTrialLevel = 3;

struct Sample {
  std::vector<Bytes> files;  // no two alike
  double population = 0;     // about how many such files it stands for
};

// Checksums of their paths order the files at random, yet the same way each time.
Sample read_sample(const Build& build, std::span<const size_t> entries, Effort effort) {
  std::vector<std::pair<uint64_t, size_t>> order;
  for (const size_t entry : entries) order.emplace_back(checksum(build.entries[entry].path), entry);
  const size_t most = std::min(order.size(), kMaxSamples);
  std::ranges::partial_sort(order, order.begin() + static_cast<ptrdiff_t>(most));
  const uint64_t wanted = effort == Effort::fast ? kQuickSampleSize : kSampleSize;
  Sample sample;
  std::unordered_set<uint64_t> seen;
  size_t count = 0;
  for (uint64_t size = 0; count < most && size < wanted; ++count) {
    const size_t entry = order[count].second;
    const std::optional<os::File> file = os::File::open_if_exists(build.path_of(entry));
    Bytes bytes(static_cast<size_t>(build.sources[entry].info.size), '\0');
    if (!file || file->read_at(0, bytes) != bytes.size()) build.fail_changed(entry);
    if (!seen.insert(checksum(bytes)).second) continue;
    size += bytes.size();
    sample.files.push_back(std::move(bytes));
  }
  if (count > 0)
    sample.population = static_cast<double>(sample.files.size() * entries.size()) / static_cast<double>(count);
  return sample;
}

// Empty if there is too little to learn from.
Bytes train(const std::vector<Bytes>& sample) {
  Bytes joined;
  std::vector<size_t> sizes;
  for (size_t i = 0; i < sample.size(); ++i) {
    if (i % kHoldOutEvery == 0) continue;
    joined += sample[i];
    sizes.push_back(sample[i].size());
  }
  Bytes dictionary(std::min<size_t>(kMaxWireSize, joined.size() / 20), '\0');
  const ZDICT_fastCover_params_t settings{.k = 500, .d = 8, .f = 18, .accel = 2};
  const size_t size = ZDICT_trainFromBuffer_fastCover(dictionary.data(), dictionary.size(), joined.data(), sizes.data(),
                                                      static_cast<unsigned>(sizes.size()), settings);
  dictionary.resize(ZDICT_isError(size) != 0 ? 0 : size);
  return dictionary;
}

// The wire bytes that `trained` saves on an average file that it was not trained on.
double mean_saving(const std::vector<Bytes>& sample, ByteView trained, ByteView latest) {
  const EncodingDictionary candidate(trained, kTrialLevel);
  std::optional<EncodingDictionary> present;
  if (!latest.empty()) present.emplace(latest, kTrialLevel);
  double saved = 0;
  double count = 0;
  for (size_t i = 0; i < sample.size(); i += kHoldOutEvery, ++count) {
    saved += static_cast<double>(encode_chunk(sample[i], kTrialLevel, present ? &*present : nullptr).size());
    saved -= static_cast<double>(encode_chunk(sample[i], kTrialLevel, &candidate).size());
  }
  return saved / count;
}

// `latest` is the dictionary that they would get otherwise, if any.
Bytes train_if_it_pays(const Build& build, std::span<const size_t> entries, Effort effort, ByteView latest) {
  const Sample sample = read_sample(build, entries, effort);
  Bytes dictionary = sample.files.size() < kMinSamples ? Bytes() : train(sample.files);
  if (dictionary.empty()) return {};
  // A second dictionary is also a cost to every player who updates, though deltas may bring them the files.
  const size_t cost = encode_chunk(dictionary, kTrialLevel).size() * (latest.empty() ? 2 : 20);
  if (mean_saving(sample.files, dictionary, latest) * sample.population < static_cast<double>(cost)) return {};
  return dictionary;
}

}  // namespace

Bytes train_first_dictionary(const Build& build, Effort effort) {
  std::vector<size_t> entries;
  for (size_t i = 0; i < build.entries.size(); ++i) {
    if (takes_dictionary(build, i) && build.sources[i].info.size > 0) entries.push_back(i);
  }
  return train_if_it_pays(build, entries, effort, {});
}

Bytes train_next_dictionary(const ChunkTable& table) {
  if (table.dictionaries().size() >= kMaxDictionaries) return {};
  std::vector<size_t> entries;
  for (const Chunk& chunk : table.all()) {
    if (chunk.wire_size == 0 && chunk.place && takes_dictionary(table.build(), chunk.place->entry))
      entries.push_back(chunk.place->entry);
  }
  if (entries.size() < kMinSamples) return {};
  const Bytes latest = table.dictionaries().empty() ? Bytes() : table.read(*table.dictionaries().back());
  return train_if_it_pays(table.build(), entries, table.effort(), latest);
}

void list_dictionary(ChunkTable& table, ByteView dictionary) {
  if (dictionary.empty()) return;
  const ChunkRef ref{sha256(dictionary), static_cast<uint32_t>(dictionary.size())};
  table.add_dictionary(table.add_made(ref, encode_chunk(dictionary, table.level())));
}

}  // namespace sprout::ops
