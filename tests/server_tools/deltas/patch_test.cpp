#include "server_tools/deltas/patch.hpp"

#include <atomic>
#include <random>

#include "core/codec/delta.hpp"
#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/format/patch.hpp"
#include "core/path.hpp"
#include "server_tools/deltas/update_cost.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops::deltas {
namespace {

using test::noise;
using testing::ElementsAre;

constexpr size_t kChunkSize = 30'000;

struct File {
  std::string path;
  Bytes bytes;
  Audience audience;
};

Bytes edited(Bytes bytes) { return bytes.insert(bytes.size() / 3, "an edit"); }

// Releases are cut at fixed sizes so that an insertion changes every later chunk.
class PatchTest : public testing::Test {
 protected:
  enum class Reuse { nothing, last_patch };

  void patch(const std::vector<File>& old, const std::vector<File>& fresh, Reuse reuse = Reuse::nothing) {
    const Content last = std::move(fresh_.files);
    old_ = {.files = publish(old)};
    fresh_ = {.files = publish(fresh)};
    PackWriter packs(*repo_);
    std::optional<EarlierPatch> earlier;
    if (reuse == Reuse::last_patch) earlier.emplace(EarlierPatch{*repo_, last, tables_});
    read_ = 0;
    const PatchRef made = make_patch(old_, fresh_, Effort::fast, packs, {}, earlier);
    read_by_patch_ = read_;
    tables_ = made.chunk_tables;
    deltas_.clear();
    for (const LocatedChunk& table : made.chunk_tables) {
      for (const Delta& delta : decode_delta_table(decode(table))) deltas_.push_back(delta);
    }
    size_ = cost_of_update(old_, fresh_, &made).everything;
    for (const Delta& delta : deltas_) expect_sound(delta, reuse);
  }

  const std::string& first_path(const Delta& delta) const {
    return fresh_.files.files[find(fresh_.files, delta.targets.front()).file].path;
  }

  std::string pack_path(const Delta& delta) const { return join(folder_ / "repo", pack_object(delta.location.pack)); }

  uint64_t size_ = 0;
  size_t read_by_patch_ = 0;
  std::vector<Delta> deltas_;
  std::atomic<size_t> read_ = 0;

 private:
  Bytes wire(const Location& location) const { return read_wire(*repo_, location); }
  Bytes decode(const LocatedChunk& chunk) const { return decode_checked(chunk, wire(chunk.location)); }

  Content publish(const std::vector<File>& files) {
    Content content;
    Bytes pack;
    for (const File& file : files) {
      if (content.audiences.empty() || content.audiences.back() != file.audience) {
        content.audiences.push_back(file.audience);
      }
      const auto first = static_cast<PieceNumber>(content.pieces.size());
      for (size_t at = 0; at < file.bytes.size(); at += kChunkSize) {
        const ByteView chunk = ByteView(file.bytes).substr(at, kChunkSize);
        const Bytes encoded = encode_chunk(chunk, 1);
        const Location location{{}, static_cast<uint32_t>(pack.size()), static_cast<uint32_t>(encoded.size())};
        content.add({{{sha256(chunk), static_cast<uint32_t>(chunk.size())}, location},
                     static_cast<uint32_t>(content.files.size()),
                     static_cast<uint32_t>(content.audiences.size() - 1)});
        pack += encoded;
      }
      content.files.push_back({file.path, 0, first, static_cast<PieceNumber>(content.pieces.size())});
    }
    const PackId id = pack_id(pack);
    repo_->write_once(pack_object(id), pack);
    for (Piece& piece : content.pieces) piece.located.location.pack = id;
    content.read_chunks = [this](std::span<const LocatedChunk> chunks) {
      Bytes bytes;
      for (const LocatedChunk& chunk : chunks) bytes += decode(chunk);
      read_ += bytes.size();
      return bytes;
    };
    return content;
  }

  static const Piece& find(const Content& content, ShortHash hash) {
    const auto found = std::ranges::find(content.pieces, hash, [](const Piece& p) { return short_hash(p.hash()); });
    return content.pieces.at(static_cast<size_t>(found - content.pieces.begin()));
  }

  void expect_sound(const Delta& delta, Reuse reuse) const {
    Bytes bases;
    for (const ShortHash base : delta.bases) bases += decode(find(old_.files, base).located);
    std::vector<ShortHash> rebuilt;
    for (const Bytes& chunk : apply_delta(wire(delta.location), bases)) rebuilt.push_back(short_hash(sha256(chunk)));
    EXPECT_EQ(rebuilt, delta.targets);
    EXPECT_LE(delta.location.wire_size, 100'000);
    const auto audience = [&](ShortHash target) {
      Audience players = fresh_.files.audiences[find(fresh_.files, target).audience];
      players.after_boot |= reuse == Reuse::last_patch;  // a copy may reach over the boot set's edge
      return players;
    };
    for (const ShortHash target : delta.targets) EXPECT_EQ(audience(target), audience(delta.targets.front()));
  }

  test::TempFolder folder_;
  std::unique_ptr<Repo> repo_ = open_repo(folder_ / "repo");
  std::vector<LocatedChunk> tables_;
  PatchSide old_;
  PatchSide fresh_;
};

TEST_F(PatchTest, IsEmptyAndReadsNothingWhenFilesOnlySwapNames) {
  patch({{"a", noise(70'000, 1)}, {"b", noise(100, 2)}}, {{"a", noise(100, 2)}, {"b", noise(70'000, 1)}});
  EXPECT_EQ(size_, 0);
  EXPECT_EQ(read_, 0);
}

TEST_F(PatchTest, FindsTheBaseOfAFileThatWasRenamedAndEdited) {
  patch({{"a", noise(300'000, 1)}, {"b", noise(300'000, 2)}}, {{"c", edited(noise(300'000, 2))}});
  EXPECT_LT(size_, 300);
}

TEST_F(PatchTest, FindsMembersThatShiftedInsideAnArchive) {
  Bytes old;
  Bytes fresh;
  for (uint64_t i = 0; i < 50; ++i) {
    old += noise(20'000 + i, i);
    fresh.insert(0, noise(20'000 + i, i));
  }
  patch({{"archive", old}}, {{"archive", fresh}});
  EXPECT_LT(size_, 2000);
}

TEST_F(PatchTest, CopiesFromAFileThatStays) {
  const File stays{"a", noise(100'000, 1)};
  patch({stays}, {stays, {"b", "a header" + stays.bytes}});
  EXPECT_LT(size_, 200);
}

TEST_F(PatchTest, SmallFilesCompressTogetherWithNoBases) {
  std::vector<File> files;
  files.reserve(500);
  for (int i = 0; i < 500; ++i) files.push_back({std::to_string(i), noise(400, 1) + std::to_string(i)});
  patch({}, files);
  EXPECT_LT(size_, 500 * 20);
}

TEST_F(PatchTest, ListsOnlyBasesThatItUses) {
  const Bytes old = noise(5 * kChunkSize, 1);
  Bytes fresh = old;
  fresh[2 * kChunkSize + 100] ^= 1;
  patch({{"a", old}}, {{"a", fresh}});
  ASSERT_EQ(deltas_.size(), 1);
  EXPECT_THAT(deltas_[0].bases, ElementsAre(short_hash(sha256(old.substr(2 * kChunkSize, kChunkSize)))));
}

TEST_F(PatchTest, KeepsAudiencesApartAndMostUrgentFirst) {
  patch({}, {{"low", "1", {.priority = Priority::low}},
             {"tagged", "2", {.tags = "hd\n"}},
             {"plain", "3", {}},
             {"stand-in", "4", {.real = false}},
             {"boot", "5", {.after_boot = false}}});
  std::vector<std::string> order;
  for (const Delta& delta : deltas_) order.push_back(first_path(delta));
  EXPECT_THAT(order, ElementsAre("boot", "stand-in", "plain", "tagged", "low"));
}

TEST_F(PatchTest, BuildsOnlyOnWhatThePlayerProbablyHas) {
  const Bytes old = noise(10'000, 1);
  for (const Audience& rare :
       {Audience{.real = false}, Audience{.priority = Priority::on_demand}, Audience{.optional_tags = {"hd"}}}) {
    patch({{"a", old, rare}}, {{"a", edited(old)}});
    EXPECT_THAT(deltas_.at(0).bases, testing::IsEmpty());
    patch({{"a", old, rare}}, {{"a", edited(old), rare}});
    EXPECT_EQ(deltas_.at(0).bases.size(), 1);
  }
}

TEST_F(PatchTest, KeepsWhatTheOldBootSetCanRebuildApartFromWhatItCannot) {
  const Audience boot{.after_boot = false};
  const std::array<Bytes, 3> old = {noise(10'000, 1), noise(10'000, 2), noise(10'000, 3)};
  patch({{"a", old[0], boot}, {"b", old[1]}, {"c", old[2], boot}},
        {{"a", edited(old[0]), boot}, {"b", edited(old[1]), boot}, {"c", old[2] + old[1].substr(0, 200), boot}});
  const auto hash = [&](size_t i) { return short_hash(sha256(old.at(i))); };
  ASSERT_EQ(deltas_.size(), 2);
  EXPECT_THAT(deltas_[0].bases, ElementsAre(hash(0), hash(2)));
  EXPECT_THAT(deltas_[1].bases, ElementsAre(hash(1)));
}

TEST_F(PatchTest, LeavesLongGainlessRunsToTheOrdinaryPacks) {
  patch({}, {{"short", noise(500'000, 1)}, {"text", Bytes(900'000, 'a')}, {"long", noise(5'000'000, 2)}});
  size_t stored = 0;
  for (const Delta& delta : deltas_) stored += delta.location.wire_size;
  EXPECT_NEAR(static_cast<double>(stored), 550'000, 50'000);
  EXPECT_NEAR(static_cast<double>(size_), 5'500'000, 2000);
}

TEST_F(PatchTest, ReadsLittleOfALargeReleaseForASmallChange) {
  const Bytes old = noise(24'000'000, 1);
  Bytes fresh = old;
  fresh[23'000'000] ^= 1;
  patch({{"a", old}}, {{"a", fresh}});
  EXPECT_LT(size_, 100);
  EXPECT_LT(read_, 9'000'000);
}

TEST_F(PatchTest, CopiesTheLastPatchFromTheSameRelease) {
  const File old{"a", noise(3'300'000, 1)};
  const File fresh{"a", edited(old.bytes)};
  patch({old}, {fresh});
  const uint64_t size = size_;
  patch({old}, {{"renamed", fresh.bytes}}, Reuse::last_patch);
  EXPECT_EQ(read_by_patch_, 0);
  EXPECT_NEAR(static_cast<double>(size_), static_cast<double>(size), 10);
}

TEST_F(PatchTest, MakesAgainWhatIsDamagedOrGoneInTheLastPatch) {
  const File old{"a", noise(3'300'000, 1)};
  const File fresh{"a", edited(old.bytes)};
  for (const bool gone : {false, true}) {
    patch({old}, {fresh});
    const std::string pack = pack_path(deltas_.at(0));
    gone ? os::remove(pack) : replace_file(pack, Bytes(read_file(pack).size(), 'x'));
    patch({old}, {fresh, {"new", "bytes"}}, Reuse::last_patch);
    EXPECT_LT(size_, 4000);
    os::remove(pack);
  }
}

TEST_F(PatchTest, CopiesNoDeltaThatWasMadeForOtherPlayers) {
  const Audience tagged{.optional_tags = {"hd"}};
  const File old{"a", noise(3'300'000, 1), tagged};
  patch({old}, {{"a", edited(old.bytes), tagged}});
  patch({old}, {{"a", edited(old.bytes)}}, Reuse::last_patch);
  EXPECT_GT(size_, 2'000'000);
  patch({old}, {{"a", edited(old.bytes), tagged}}, Reuse::last_patch);
  EXPECT_LT(size_, 4000);
}

TEST_F(PatchTest, CopiesOverTheBootSetsEdgeOnlyIfLittleHasCrossedIt) {
  const auto copies = [&](size_t crossing) {
    const std::vector<File> old = {{"a", noise(crossing, 1)}, {"b", noise(3'300'000, 2)}};
    std::vector<File> fresh = {{"a", edited(old[0].bytes)}, {"b", edited(old[1].bytes)}};
    patch(old, fresh);
    fresh[0].audience.after_boot = false;
    patch(old, fresh, Reuse::last_patch);
    return read_by_patch_ == 0;
  };
  EXPECT_TRUE(copies(20'000));
  EXPECT_FALSE(copies(200'000));
}

TEST_F(PatchTest, CopiesNothingIfThatSparesLittle) {
  const Bytes alike = noise(20'000, 1);
  patch({}, {{"a", alike}});
  patch({}, {{"a", alike}, {"b", edited(alike)}}, Reuse::last_patch);
  EXPECT_LT(size_, 21'000);
}

TEST_F(PatchTest, CopiedAndNewDeltasTogetherAreAboutAsSmallAsAllNew) {
  std::mt19937 random(1);
  std::vector<File> old;
  old.reserve(21);
  for (uint64_t i = 0; i < 20; ++i) old.push_back({std::to_string(i), noise(1000 + random() % 70'000, i)});
  old.push_back({"large", noise(6'000'000, 20)});
  std::vector<File> fresh = old;
  fresh.back().bytes = edited(fresh.back().bytes);
  const auto pick = [&] { return random() % (fresh.size() - 1); };
  for (uint64_t release = 0; release < 12; ++release) {
    for (int edits = 0; edits < 3; ++edits) {
      File& file = fresh[pick()];
      file.bytes.insert(random() % file.bytes.size(), noise(random() % 20'000, random()));
    }
    fresh[pick()].audience.priority = random() % 2 == 0 ? Priority::low : Priority::normal;
    if (const size_t i = pick(); release % 4 == 0) fresh[i] = old[i];
    patch(old, fresh, Reuse::last_patch);
  }
  const uint64_t with_copies = size_;
  const size_t read_with_copies = read_by_patch_;
  patch(old, fresh);
  EXPECT_LT(read_with_copies + 4'000'000, read_by_patch_);
  EXPECT_LT(with_copies, size_ + size_ / 100);
}

}  // namespace
}  // namespace sprout::ops::deltas
