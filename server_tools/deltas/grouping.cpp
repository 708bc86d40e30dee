#include "server_tools/deltas/grouping.hpp"

#include <algorithm>
#include <map>

#include "core/codec/delta.hpp"

namespace sprout::ops::deltas {
namespace {

constexpr size_t kAimedSize = 80'000;  // filled with whole chunks, which leaves about 64 KB
constexpr size_t kTooLarge = 100'000;
constexpr double kMaxShrink = 4;
constexpr size_t kCopyCost = 4;
// A base costs six bytes in the table, and the player a read. Copied bytes would have compressed, too.
constexpr size_t kMinCopiedBytes = 128;

// About what one target adds to a delta.
size_t estimate(const Batch& batch, size_t target) {
  const ByteView bytes = batch.targets.bytes;
  Bytes literals;
  size_t cost = kCopyCost;
  size_t reached = batch.targets.starts[target];
  for (const Copy& copy : batch.copies[target]) {
    literals += bytes.substr(reached, copy.target - reached);
    reached = copy.target_end();
    cost += kCopyCost;
    const char* base = &batch.candidates.bytes[copy.base];
    for (const char byte : bytes.substr(copy.target, copy.size)) cost += byte != *base++ ? 1 : 0;
  }
  literals += bytes.substr(reached, batch.targets.starts[target + 1] - reached);
  return cost + encode_chunk(literals, 1).size();
}

// The targets [first, end) of a batch, with only the candidates that pay.
class Group {
 public:
  Group(const Batch& batch, size_t first, size_t end) : batch_(batch), first_(first), end_(end) {
    std::map<size_t, size_t> copied;
    each_copy([&](const Copy& copy, size_t candidate) { copied[candidate] += copy.size; });
    for (const auto& [candidate, size] : copied) {
      if (size < kMinCopiedBytes) continue;
      base_starts_[candidate] = bases_.size();
      bases_ += batch.candidates.span(candidate, candidate + 1);
    }
  }

  MadeDelta encode(int level) const {
    MadeDelta delta;
    std::vector<uint32_t> sizes;
    for (size_t i = first_; i < end_; ++i) {
      delta.targets.push_back(batch_.targets.pieces[i]);
      sizes.push_back(static_cast<uint32_t>(batch_.targets.span(i, i + 1).size()));
    }
    for (const auto& [candidate, start] : base_starts_) delta.bases.push_back(batch_.candidates.pieces[candidate]);
    delta.payload = encode_delta({batch_.targets.span(first_, end_), sizes, bases_, copies()}, level);
    verify(delta.payload);
    return delta;
  }

 private:
  template <class Visit>
  void each_copy(const Visit& visit) const {
    for (size_t i = first_; i < end_; ++i) {
      for (const Copy& copy : batch_.copies[i]) visit(copy, batch_.candidates.index_at(copy.base));
    }
  }

  std::vector<Copy> copies() const {
    std::vector<Copy> copies;
    each_copy([&](const Copy& copy, size_t candidate) {
      const auto start = base_starts_.find(candidate);
      if (start == base_starts_.end()) return;
      const Copy moved{copy.target - batch_.targets.starts[first_],
                       copy.base - batch_.candidates.starts[candidate] + start->second, copy.size};
      if (!copies.empty() && copies.back().target_end() == moved.target && copies.back().base_end() == moved.base) {
        copies.back().size += moved.size;
      } else {
        copies.push_back(moved);
      }
    });
    return copies;
  }

  void verify(ByteView payload) const {
    const std::vector<Bytes> rebuilt = apply_delta(payload, bases_);
    bool same = rebuilt.size() == end_ - first_;
    for (size_t i = first_; same && i < end_; ++i) same = rebuilt[i - first_] == batch_.targets.span(i, i + 1);
    if (!same)
      fail(Fault::corrupt, "a delta does not rebuild its chunks; publish with delta_releases = 0 and report this");
  }

  const Batch& batch_;
  size_t first_;
  size_t end_;
  std::map<size_t, size_t> base_starts_;  // by candidate
  Bytes bases_;
};

}  // namespace

std::vector<MadeDelta> group_into_deltas(const Batch& batch, int level) {
  std::vector<size_t> costs(batch.targets.pieces.size());
  for (size_t i = 0; i < costs.size(); ++i) costs[i] = estimate(batch, i);

  std::vector<MadeDelta> deltas;
  double shrink = 1;  // how much smaller the last delta was than its estimate, as targets compress better together
  for (size_t first = 0; first < costs.size();) {
    size_t end = first + 1;
    size_t cost = costs[first];
    const auto room = static_cast<size_t>(kAimedSize * shrink);
    while (end < costs.size() && cost + costs[end] <= room) cost += costs[end++];
    MadeDelta delta = Group(batch, first, end).encode(level);
    shrink = std::min(kMaxShrink, static_cast<double>(cost) / static_cast<double>(delta.payload.size()));
    // The room is now under this group's cost, so the next try is smaller.
    if (delta.payload.size() > kTooLarge && end > first + 1) continue;
    deltas.push_back(std::move(delta));
    first = end;
  }
  return deltas;
}

}  // namespace sprout::ops::deltas
