#include "server_tools/deltas/grouping.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/codec/delta.hpp"

namespace sprout::ops::deltas {
namespace {

constexpr size_t kAimedSize = 80'000;  // filled with whole chunks, which leaves about 64 KB
constexpr size_t kTooLarge = 100'000;
constexpr double kMaxShrink = 4;

// Some targets of a batch, with only the candidates that pay.
class Group {
 public:
  Group(const Batch& batch, std::span<const size_t> indexes)
      : batch_(batch), indexes_(indexes), targets_(batch.targets.select(indexes)) {
    std::map<size_t, size_t> copied;
    each_copy([&](const Copy& copy, size_t candidate) { copied[candidate] += copy.size; });
    for (const auto& [candidate, size] : copied) {
      if (size < kMinCopiedBytes) continue;
      base_starts_[candidate] = bases_.size();
      bases_ += batch.candidates.span(candidate, candidate + 1);
    }
  }

  MadeDelta encode(int level) const {
    MadeDelta delta{targets_.pieces};
    for (const auto& [candidate, start] : base_starts_) delta.bases.push_back(batch_.candidates.pieces[candidate]);
    delta.payload = encode_delta({targets_.bytes, targets_.sizes(), bases_, copies()}, level);
    verify(delta.payload);
    return delta;
  }

 private:
  template <class Visit>
  void each_copy(const Visit& visit) const {
    for (size_t i = 0; i < indexes_.size(); ++i) {
      for (Copy copy : batch_.copies[indexes_[i]]) {
        copy.target = copy.target - batch_.targets.starts[indexes_[i]] + targets_.starts[i];
        visit(copy, batch_.candidates.index_at(copy.base));
      }
    }
  }

  std::vector<Copy> copies() const {
    std::vector<Copy> copies;
    each_copy([&](const Copy& copy, size_t candidate) {
      const auto start = base_starts_.find(candidate);
      if (start == base_starts_.end()) return;
      const Copy moved{copy.target, copy.base - batch_.candidates.starts[candidate] + start->second, copy.size};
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
    bool same = rebuilt.size() == indexes_.size();
    for (size_t i = 0; same && i < rebuilt.size(); ++i) same = rebuilt[i] == targets_.span(i, i + 1);
    if (!same)
      fail(Fault::corrupt, "a delta does not rebuild its chunks; publish with delta_releases = 0 and report this");
  }

  const Batch& batch_;
  std::span<const size_t> indexes_;
  Joined targets_;
  std::map<size_t, size_t> base_starts_;  // by candidate
  Bytes bases_;
};

void add_groups(const Batch& batch, std::span<const size_t> targets, int level, std::vector<MadeDelta>& deltas) {
  std::vector<size_t> costs;
  for (const size_t i : targets) {
    const Range range{batch.targets.starts[i], batch.targets.starts[i + 1]};
    costs.push_back(estimate_plain(batch.targets.bytes, range, batch.candidates.bytes, batch.copies[i]));
  }

  double shrink = 1;  // how much smaller the last delta was than its estimate, as targets compress better together
  for (size_t first = 0; first < costs.size();) {
    size_t end = first + 1;
    size_t cost = costs[first];
    const auto room = static_cast<size_t>(kAimedSize * shrink);
    while (end < costs.size() && cost + costs[end] <= room) cost += costs[end++];
    MadeDelta delta = Group(batch, targets.subspan(first, end - first)).encode(level);
    shrink = std::min(kMaxShrink, static_cast<double>(cost) / static_cast<double>(delta.payload.size()));
    // The room is now under this group's cost, so the next try is smaller.
    if (delta.payload.size() > kTooLarge && end > first + 1) continue;
    deltas.push_back(std::move(delta));
    first = end;
  }
}

}  // namespace

std::vector<MadeDelta> group_into_deltas(const Batch& batch, std::span<const size_t> targets, int level) {
  std::vector<MadeDelta> deltas;
  // Apart, as one missing base spoils a whole delta, which may rebuild megabytes.
  for (const bool beyond_boot : {false, true}) {
    std::vector<size_t> some(targets.begin(), targets.end());
    std::erase_if(some, [&](size_t i) { return batch.beyond_boot[i] != beyond_boot; });
    add_groups(batch, some, level, deltas);
  }
  return deltas;
}

MadeDelta as_one_delta(const Batch& batch, int level) {
  std::vector<size_t> all(batch.targets.pieces.size());
  std::iota(all.begin(), all.end(), 0);
  return Group(batch, all).encode(level);
}

}  // namespace sprout::ops::deltas
