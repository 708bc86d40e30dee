#include "server_tools/publish/dictionary.hpp"

#define ZDICT_STATIC_LINKING_ONLY
#include <zdict.h>

#include <algorithm>

#include "core/crypto/sha256.hpp"
#include "core/parallel.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kMaxDictionaries = 4;  // every player downloads them all
constexpr uint64_t kSampleSize = 4'000'000;
constexpr uint64_t kQuickSampleSize = 1'600'000;  // still enough for a dictionary of the full size
constexpr size_t kMaxSamples = 8'000;
constexpr size_t kMinSamples = 32;
constexpr size_t kHoldOutEvery = 5;
constexpr int kTrialLevel = 3;

std::vector<const Chunk*> new_small_chunks(const ChunkTable& table) {
  std::vector<const Chunk*> chunks;
  for (const Chunk& chunk : table.all()) {
    if (chunk.wire_size == 0 && table.takes_dictionary(chunk)) chunks.push_back(&chunk);
  }
  return chunks;
}

// Hashes order the chunks at random, yet the same way each time.
std::vector<Bytes> read_sample(const ChunkTable& table, std::vector<const Chunk*> chunks) {
  const auto limit = chunks.begin() + static_cast<ptrdiff_t>(std::min(chunks.size(), kMaxSamples));
  std::ranges::partial_sort(chunks, limit, {}, [](const Chunk* chunk) -> const Hash& { return chunk->ref.hash; });
  const uint64_t wanted = table.effort() == Effort::fast ? kQuickSampleSize : kSampleSize;
  size_t count = 0;
  for (uint64_t size = 0; count < std::min(chunks.size(), kMaxSamples) && size < wanted; ++count) {
    size += chunks[count]->ref.size;
  }
  std::vector<Bytes> sample(count);
  parallel_for(count, [&](size_t i) { sample[i] = table.read(*chunks[i]); });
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
double mean_saving(const std::vector<Bytes>& sample, ByteView trained, const ChunkTable& table) {
  const EncodingDictionary candidate(trained, kTrialLevel);
  std::optional<EncodingDictionary> present;
  if (!table.dictionaries().empty()) present.emplace(table.read(*table.dictionaries().back()), kTrialLevel);
  double saved = 0;
  double count = 0;
  for (size_t i = 0; i < sample.size(); i += kHoldOutEvery, ++count) {
    saved += static_cast<double>(encode_chunk(sample[i], kTrialLevel, present ? &*present : nullptr).size());
    saved -= static_cast<double>(encode_chunk(sample[i], kTrialLevel, &candidate).size());
  }
  return saved / count;
}

}  // namespace

void train_dictionary(ChunkTable& table) {
  const std::vector<const Chunk*> chunks = new_small_chunks(table);
  if (chunks.size() < kMinSamples || table.dictionaries().size() >= kMaxDictionaries) return;
  const std::vector<Bytes> sample = read_sample(table, chunks);
  const Bytes dictionary = train(sample);
  if (dictionary.empty()) return;
  const Bytes wire = encode_chunk(dictionary, table.level());
  // A second dictionary is also a cost to every player who updates, though deltas may bring them the files.
  const size_t cost = wire.size() * (table.dictionaries().empty() ? 2 : 20);
  if (mean_saving(sample, dictionary, table) * static_cast<double>(chunks.size()) < static_cast<double>(cost)) return;
  table.add_dictionary(table.add_made({sha256(dictionary), static_cast<uint32_t>(dictionary.size())}, wire));
}

}  // namespace sprout::ops
