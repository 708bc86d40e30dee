#include "server_tools/repo/merged_reads.hpp"

#include <algorithm>
#include <numeric>

#include "core/format/release.hpp"
#include "core/limits.hpp"
#include "core/parallel.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxGap = 16'000;       // about what a request costs, in money
constexpr uint64_t kCachedSize = 256'000;  // stays in the processor's cache

struct Read {
  PackId pack;
  Range range;
  std::vector<size_t> members;
};

std::vector<Read> plan_reads(std::span<const Location> locations, uint64_t largest) {
  std::vector<size_t> order(locations.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) { return locations[a] < locations[b]; });
  std::vector<Read> reads;
  for (const size_t i : order) {
    const Location& at = locations[i];
    if (reads.empty() || reads.back().pack != at.pack || at.offset > reads.back().range.end + kMaxGap ||
        at.end() - reads.back().range.begin > largest) {
      reads.push_back({at.pack, {at.offset, at.end()}});
    }
    reads.back().range.end = std::max(reads.back().range.end, at.end());
    reads.back().members.push_back(i);
  }
  return reads;
}

}  // namespace

void visit_wires(const Repo& repo, std::span<const Location> locations,
                 const std::function<void(size_t, ByteView)>& visit) {
  const bool is_local = repo.folder().has_value();
  const std::vector<Read> reads = plan_reads(locations, is_local ? kCachedSize : kMaxPackSize);
  const auto carry_out = [&](size_t n) {
    const Read& read = reads[n];
    const Bytes bytes = repo.read_range(pack_object(read.pack), read.range);
    for (const size_t i : read.members) {
      visit(i, ByteView(bytes).substr(locations[i].offset - read.range.begin, locations[i].wire_size));
    }
  };
  parallel_for(reads.size(), carry_out, is_local ? 1 : kRequestsAtOnce);
}

}  // namespace sprout::ops
