#include "server_tools/repo/merged_reads.hpp"

#include <algorithm>
#include <numeric>

#include "core/format/release.hpp"
#include "core/parallel.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxGap = 16'000;  // about what a request costs, in money

struct Read {
  PackId pack;
  Range range;
  std::vector<size_t> members;
};

std::vector<Read> plan_reads(std::span<const Location> locations) {
  std::vector<size_t> order(locations.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) { return locations[a] < locations[b]; });
  std::vector<Read> reads;
  for (const size_t i : order) {
    const Location& at = locations[i];
    if (reads.empty() || reads.back().pack != at.pack || at.offset > reads.back().range.end + kMaxGap) {
      reads.push_back({at.pack, {at.offset, at.end()}});
    }
    reads.back().range.end = std::max(reads.back().range.end, at.end());
    reads.back().members.push_back(i);
  }
  return reads;
}

}  // namespace

std::vector<Bytes> read_wires(const Repo& repo, std::span<const Location> locations) {
  const std::vector<Read> reads = plan_reads(locations);
  std::vector<Bytes> wires(locations.size());
  const auto carry_out = [&](size_t n) {
    const Read& read = reads[n];
    const Bytes bytes = repo.read_range(pack_object(read.pack), read.range);
    for (const size_t i : read.members) {
      wires[i] = bytes.substr(locations[i].offset - read.range.begin, locations[i].wire_size);
    }
  };
  parallel_for(reads.size(), carry_out, repo.folder() ? 1 : kRequestsAtOnce);
  return wires;
}

}  // namespace sprout::ops
