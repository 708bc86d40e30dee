#include "downloader/plan/predictor.hpp"

#include "core/crypto/sha256.hpp"
#include "core/format/tree_writer.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

constexpr uint32_t kChunkSize = 20'000;

// A release of one file, with no traces.
struct OneFile {
  explicit OneFile(int chunks) {
    EntryDraft file{.path = "music", .levels = {{}}};
    for (int i = 0; i < chunks; ++i) {
      const std::string text = std::to_string(i);
      places[sha256(text)] = {{}, static_cast<uint32_t>(file.levels[0].chunks.size()) * kChunkSize, kChunkSize};
      file.levels[0].chunks.push_back({sha256(text), kChunkSize});
    }
    release.manifest = write([&](TreeWriter& out) { write_manifest(out, {&file, 1}, Lookup::exact); });
    layout.index = write([&](TreeWriter& out) {
      write_pack_index(out, {}, {&file, 1}, Lookup::exact, [&](const Hash& hash) { return places.at(hash); });
    });
  }

  TreeRoot write(const std::function<void(TreeWriter&)>& fill) {
    TreeWriter out([&](ByteView page) { return pages.emplace(sha256(page), page).first->first; },
                   [](ByteView) { return PackId(); });
    fill(out);
    return out.finish();
  }
  PageLoader loader() const {
    return [this](const LocatedChunk& page) { return pages.at(page.chunk.hash); };
  }

  std::map<Hash, Bytes> pages;
  std::map<Hash, Location> places;
  Release release;
  Layout layout;
};

class Guesser : public Predictor {
 public:
  Guesser(const OneFile& game, const Manifest& manifest, const PackIndex& index, uint64_t rate)
      : Predictor(game.release, game.layout, manifest, index), rate_(rate) {}

  std::vector<uint32_t> asked;  // offsets

 private:
  const Settings& settings() override { return settings_; }
  bool has(const Hash& /*chunk*/) const override { return false; }
  Bytes read_page(const LocatedChunk& page) const override { throw PageMissing(page); }
  uint64_t rate() const override { return rate_; }
  void start(std::vector<LocatedChunk> chunks, bool /*of_pages*/, Rank /*rank*/, Done /*done*/) override {
    for (const LocatedChunk& each : chunks) asked.push_back(each.location.offset);
  }

  Settings settings_;
  uint64_t rate_;
};

std::vector<uint32_t> guess_after(const std::vector<uint64_t>& reads, uint64_t rate, int chunks) {
  const OneFile game(chunks);
  const Manifest manifest(game.release.manifest, Lookup::exact, game.loader());
  const PackIndex index(game.layout.index, game.loader());
  Guesser guesser(game, manifest, index, rate);
  ipc::Request read{.kind = ipc::Request::Kind::range};
  read.urgency = Urgency::blocked;
  read.in_play = true;
  read.text = "music";
  for (const uint64_t offset : reads) {
    read.range = {offset, offset + 100};
    guesser.follow(read);
  }
  return guesser.asked;
}

// The scheduler sends a guess beside a read only if the guess holds the read's chunks too.
TEST(Predictor, AGuessTravelsWithAShortReadButWaitsForALongOne) {
  using testing::ElementsAre;
  EXPECT_THAT(guess_after({0}, 1'000'000, 4), ElementsAre(0, kChunkSize, 2 * kChunkSize, 3 * kChunkSize));
  EXPECT_THAT(guess_after({0}, 30'000, 4), ElementsAre(kChunkSize, 2 * kChunkSize, 3 * kChunkSize));
}

TEST(Predictor, AThirdMissInSequenceBringsWhatFollowsAndScatteredOnesNothing) {
  using testing::IsEmpty;
  EXPECT_THAT(guess_after({200'000, 220'000}, 30'000, 50), IsEmpty());
  EXPECT_THAT(guess_after({200'000, 220'000, 240'000}, 30'000, 50), testing::ElementsAre(260'000, 280'000, 300'000));
  EXPECT_THAT(guess_after({200'000, 260'000, 320'000, 380'000}, 30'000, 50), IsEmpty());
  EXPECT_THAT(guess_after({260'000, 240'000, 220'000, 200'000}, 30'000, 50), IsEmpty());
}

}  // namespace
}  // namespace sprout::downloader
