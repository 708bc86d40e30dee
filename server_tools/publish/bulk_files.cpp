#include "server_tools/publish/bulk_files.hpp"

#include <algorithm>
#include <bit>

#include "core/codec/chunker.hpp"
#include "core/sort_by.hpp"
#include "server_tools/publish/later_order.hpp"
#include "server_tools/publish/programs.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kUsualRatio = 2;  // by which a game's files compress, at best

}  // namespace

Bulk find_bulk(const Build& build, const Config& config, uint64_t room) {
  Bulk bulk{.large = std::vector<bool>(build.entries.size()), .room = room};
  std::vector<size_t> rivals;
  uint64_t ahead = 0;  // of each large file, in the boot set's order
  for (size_t i = 0; i < build.entries.size(); ++i) {
    const EntryDraft& entry = build.entries[i];
    const Source& source = build.sources[i];
    if (entry.kind != os::FileKind::file || entry.priority < Priority::normal || may_be_on_disk(build, config, i))
      continue;
    const bool is_large = source.info.size > kLargestChunk;
    if (!is_filled(entry, config)) {
      bulk.large[i] = is_large;
    } else if (is_large) {
      rivals.push_back(i);
    } else if (source.stand_in == nullptr) {
      ahead += source.info.size;
      bulk.small.push_back(i);
    }
  }
  if (ahead <= room) bulk.small.clear();
  const auto rank = [&](size_t i) {
    return std::tuple(build.sources[i].stand_in != nullptr, build.entries[i].priority,
                      std::bit_width(build.sources[i].info.size));
  };
  sort_by(rivals, rank);
  sort_by(bulk.small, rank);
  for (const size_t i : rivals)
    bulk.large[i] = (ahead += build.sources[i].info.size) / kUsualRatio > config.boot_budget;
  return bulk;
}

}  // namespace sprout::ops
