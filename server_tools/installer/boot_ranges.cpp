#include "server_tools/installer/boot_ranges.hpp"

#include "downloader/plan/release_steps.hpp"
#include "server_tools/repo/release_reader.hpp"

namespace sprout::ops {
namespace {

constexpr uint32_t kMaxRange = 4'000'000;

// Takes a first install's own steps, and notes what they fetch.
class FirstInstall final : public downloader::ReleaseSteps {
 public:
  FirstInstall(const Repo& repo, const StoredRelease& stored)
      : ReleaseSteps(stored.release, stored.layout), reader_(repo, stored.release, stored.layout) {
    note(stored.layout.dictionaries);
    Tree(stored.release.manifest, loader()).find("");
    note(boot_set());
  }

  BootRanges finish() const {
    BootRanges boot{.disk = real_files_size()};
    std::vector<LocatedChunk> run;
    for (const auto& [location, chunk] : fetched_) {
      if (!run.empty() && location.follows(boot.ranges.back()) && boot.ranges.back().wire_size < kMaxRange) {
        boot.ranges.back().wire_size += location.wire_size;
      } else {
        reader_.read_joined(std::exchange(run, {}));
        boot.ranges.push_back(location);
      }
      run.push_back({chunk, location});
      boot.disk += chunk.size;
    }
    reader_.read_joined(run);
    return boot;
  }

 private:
  Settings settings() const override { return {}; }
  bool has(const Hash& chunk) const override { return pages_.contains(chunk); }
  Bytes read_page(const LocatedChunk& page) const override { return pages_.at(page.chunk.hash); }
  void fetch_chunks(std::vector<LocatedChunk> chunks, downloader::Rank, downloader::Shelf*) override { note(chunks); }
  void fetch_page_deltas() override {}

  void fetch_pages(std::vector<LocatedChunk> pages) override {
    note(pages);
    for (const LocatedChunk& page : pages) {
      if (!has(page.chunk.hash)) pages_[page.chunk.hash] = reader_.read(page);
    }
  }

  void note(const std::vector<LocatedChunk>& chunks) {
    for (const LocatedChunk& located : chunks) fetched_[located.location] = located.chunk;
  }

  uint64_t real_files_size() const {
    uint64_t size = 0;
    reader_.index().each_staged(Stage::boot, [&](const StagedItem& item) {
      const std::optional<Entry> entry = reader_.manifest().resolve(item.path);
      if (entry && entry->on_disk && item.use == Use::read && item.level == 0) size += entry->size();
    });
    return size;
  }

  ReleaseReader reader_;
  std::map<Hash, Bytes> pages_;
  std::map<Location, ChunkRef> fetched_;
};

}  // namespace

BootRanges boot_ranges(const Repo& repo, const StoredRelease& stored) { return FirstInstall(repo, stored).finish(); }

}  // namespace sprout::ops
