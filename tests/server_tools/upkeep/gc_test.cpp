#include "server_tools/upkeep/gc.hpp"

#include <future>

#include "core/files.hpp"
#include "server_tools/repo/claiming_repo.hpp"
#include "server_tools/upkeep/verify.hpp"
#include "tests/server_tools/studio.hpp"

namespace sprout::ops {
namespace {

using namespace std::chrono_literals;
using test::fails;
using test::noise;
using testing::ElementsAre;
using testing::IsEmpty;

// Does something else just before its nth listing, write or removal.
class InterruptedRepo : public FolderRepo {
 public:
  InterruptedRepo(const std::string& path, int step, std::function<void()> other)
      : FolderRepo(path), left_(step), other_(std::move(other)) {}
  std::vector<StoredObject> inventory(const std::string& folder) const override {
    step();
    return FolderRepo::inventory(folder);
  }
  bool write_once(const std::string& object, ByteView bytes) override {
    step();
    return FolderRepo::write_once(object, bytes);
  }
  std::unique_ptr<Upload> start_upload(const std::string& folder, size_t expected_size) override {
    return Repo::start_upload(folder, expected_size);  // NOLINT(bugprone-parent-virtual-call): it ends in write_once
  }
  bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) override {
    step();
    return FolderRepo::swap(object, expected, bytes);
  }
  void remove(const std::string& object) override {
    step();
    FolderRepo::remove(object);
  }

 private:
  void step() const {
    if (left_-- == 0) other_();
  }

  mutable std::atomic<int> left_;
  std::function<void()> other_;
};

// Versions 1, 2 and 3 share no chunk, and only 3 is needed.
struct OldRepo : test::Studio {
  OldRepo() {
    for (uint64_t version = 1; version <= 3; ++version) {
      write("a", noise(1000, version));
      refs.push_back(publish(std::to_string(version)).stored.ref);
    }
  }

  // It keeps nothing for its age, not even what was live this very second.
  static Collected collect(Repo& where) { return collect_garbage(where, {.keep = -1h}); }
  std::vector<std::string> problems() const {
    Findings findings;
    verify_repo(repo, {}, findings);
    return findings.problems;
  }
  void promote_first(Repo& where) const {
    ChannelWriter(where, "live", key).change("promote", [&](Channel& channel) {
      go_live(channel, {"1", {refs[0]}}, Update::optional);
    });
  }

  std::vector<ReleaseRef> refs;
};

TEST(Gc, KeepsWhatIsYoungAndThenOnlyWhatIsLive) {
  OldRepo old;
  EXPECT_THAT(collect_garbage(old.repo, {}).removed, IsEmpty());
  const size_t packs = old.repo.list("packs").size();
  const Collected planned = collect_garbage(old.repo, {.keep = -1h, .dry_run = true});
  EXPECT_EQ(old.repo.list("packs").size(), packs);
  const Collected collected = OldRepo::collect(old.repo);
  EXPECT_EQ(collected.removed.size(), planned.removed.size());
  EXPECT_THAT(collected.removed_versions, ElementsAre("1", "2"));
  EXPECT_EQ(old.repo.list("packs").size(), packs / 3);
  EXPECT_THAT(old.problems(), IsEmpty());
  // Caches may still hold the version's name.
  EXPECT_THAT([&] { old.publish("1"); }, fails(Fault::invalid, "a release never changes"));
}

TEST(Gc, RemovesNothingIfWhatIsNeededCannotBeRead) {
  for (const bool channel : {true, false}) {
    OldRepo old;
    const size_t packs = old.repo.list("packs").size();
    if (channel) old.folder.write("repo/channels/live", "damaged");
    if (!channel) old.repo.remove(layout_object(old.refs[2]));
    EXPECT_THAT([&] { OldRepo::collect(old.repo); }, fails(Fault::corrupt, "removed nothing"));
    EXPECT_EQ(old.repo.list("packs").size(), packs);
  }
}

TEST(Gc, KeepsWhatADeletedChannelNamedAndFilesThatAreNotSprouts) {
  OldRepo old;
  old.promote_first(old.repo);
  old.repo.remove(channel_object("live"));
  old.folder.write("repo/packs/README", "ours");
  old.folder.write("repo/layouts/2/README", "ours");
  EXPECT_THAT(OldRepo::collect(old.repo).kept_versions, ElementsAre("1", "3"));
  EXPECT_TRUE(old.repo.size_of("packs/README") && old.repo.size_of("layouts/2/README"));
}

TEST(Gc, AtAnyStepOfAPublishThatReusesDeadPacks) {
  bool ran = true;
  for (int step = 0; std::exchange(ran, false); ++step) {
    OldRepo old;
    old.write("a", noise(1000, 1));
    ClaimingRepo publishing(std::make_unique<InterruptedRepo>(old.repo.address(), step, [&] {
      OldRepo::collect(old.repo);
      ran = true;
    }));
    EXPECT_EQ(old.contents(old.publish("4", publishing).stored).at("a"), noise(1000, 1)) << step;
    EXPECT_THAT(old.problems(), IsEmpty()) << step;
    EXPECT_TRUE(ran || step > 8);
  }
}

TEST(Gc, APromoteAtAnyOfItsStepsSavesTheReleaseOrIsRefused) {
  std::set<bool> outcomes;
  for (int step = 0;; ++step) {
    OldRepo old;
    std::future<void> promoting;
    InterruptedRepo collecting(old.repo.address(), step, [&] {
      promoting = std::async(std::launch::async, [&] { old.promote_first(*open_repo(old.repo.address())); });
      promoting.wait_for(100ms);  // it waits for the sweep, if there is one
    });
    OldRepo::collect(collecting);
    if (!promoting.valid()) break;
    promoting.wait();
    const bool saved = old.live().release.version == "1";
    if (!saved) {
      EXPECT_THAT([&] { promoting.get(); }, fails(Fault::not_found, "gc has removed version 1"));
    }
    EXPECT_THAT(old.problems(), IsEmpty()) << step;
    outcomes.insert(saved);
  }
  EXPECT_TRUE(outcomes.contains(false));
}

TEST(Gc, StoppedAtAnyStepItLeavesEveryLayoutWhole) {
  bool stopped = true;
  for (int step = 0; std::exchange(stopped, false); ++step) {
    OldRepo old;
    InterruptedRepo dying(old.repo.address(), step, [] { fail(Fault::cancelled, "killed"); });
    try {
      OldRepo::collect(dying);
    } catch (const Error&) {
      stopped = true;
    }
    EXPECT_THAT(old.problems(), IsEmpty()) << step;
  }
}

TEST(Gc, AWriterWhoseClaimWasDroppedChangesNoChannel) {
  OldRepo old;
  const std::unique_ptr<Repo> writer = open_repo(old.repo.address());
  writer->claim({layout_object(old.refs[0])});
  EXPECT_THAT(OldRepo::collect(old.repo).kept_versions, ElementsAre("1", "3"));
  old.repo.remove(".claims");
  EXPECT_THAT([&] { old.promote_first(*writer); }, fails(Fault::busy, "run it again"));
  EXPECT_EQ(old.live().release.version, "3");
}

}  // namespace
}  // namespace sprout::ops
