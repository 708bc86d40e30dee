#include <thread>

#include "core/files.hpp"
#include "tests/server_tools/studio.hpp"

namespace sprout::ops {
namespace {

using test::fails;

Offer offer(const std::string& version) { return {version, {{version}}}; }

class Channels : public testing::Test, protected test::Studio {
 protected:
  Channel promote(const std::string& version, Update update = Update::optional) {
    return writer.change("promote", [&](Channel& channel) { go_live(channel, offer(version), update); });
  }
  Channel promote_at(const std::string& version, int64_t time) {
    return writer.change("announce", [&](Channel& channel) { announce(channel, {offer(version), time}); });
  }

  ChannelWriter writer{repo, "live", key};
};

TEST_F(Channels, RacingWritersLoseNoSequenceNumber) {
  constexpr size_t kWriters = 6;
  constexpr size_t kChanges = 5;
  std::vector<uint64_t> sequences(kWriters * kChanges);
  {
    std::vector<std::jthread> threads;
    for (size_t i = 0; i < kWriters; ++i) {
      threads.emplace_back([&, i] {
        FolderRepo own(repo.address());
        ChannelWriter racer(own, "live", key);
        for (size_t k = 0; k < kChanges; ++k) {
          sequences[i * kChanges + k] = racer.change("race", [](Channel& each) { each.release = offer("1"); }).sequence;
        }
      });
    }
  }
  EXPECT_EQ(std::set(sequences.begin(), sequences.end()).size(), sequences.size());
  EXPECT_EQ(live().sequence, sequences.size());
  EXPECT_EQ(read_history(repo, "live").size(), sequences.size());
  EXPECT_EQ(live().repo, establish_repo_id(repo));
}

TEST_F(Channels, AStaleSwapChangesNothing) {
  EXPECT_TRUE(repo.swap("channels/x", std::nullopt, "one"));
  EXPECT_FALSE(repo.swap("channels/x", std::nullopt, "two"));
  EXPECT_FALSE(repo.swap("channels/x", "zero", "two"));
  EXPECT_FALSE(repo.write_once("channels/x", "two"));
  EXPECT_EQ(repo.read("channels/x"), "one");
  EXPECT_THAT(repo.list("channels"), testing::ElementsAre("x"));
}

TEST_F(Channels, ARequiredUpdateIsCarriedForward) {
  promote("1");
  promote("2", Update::required);
  promote("1");
  EXPECT_EQ(live().sequence, 3U);
  EXPECT_EQ(live().required_sequence, 2U);
  EXPECT_EQ(live().expires - live().issued, 365 * 24 * 3600);
}

TEST_F(Channels, AnAnnouncementStaysUntilThatVersionIsLive) {
  EXPECT_THAT([&] { promote_at("2", 0); }, fails(Fault::invalid, "no live release"));
  promote("1");
  const int64_t tomorrow = unix_time() + 86'400;
  EXPECT_EQ(promote_at("2", tomorrow).release.version, "1");
  EXPECT_EQ(promote("1.1").upcoming.value().live_at, tomorrow);
  EXPECT_FALSE(promote("2").upcoming);
}

TEST_F(Channels, AnAnnouncementWhoseTimeHasComeIsTheLiveRelease) {
  promote("1");
  promote_at("2", 99);
  EXPECT_EQ(read_channels(repo).at(0).release.version, "2");
  EXPECT_EQ(promote_at("3", 99).release.version, "2");
  const Channel rolled_back = promote("1");
  EXPECT_EQ(rolled_back.release.version, "1");
  EXPECT_FALSE(rolled_back.upcoming);
}

TEST_F(Channels, PatchesStartFromAsManyReleasesAsAsked) {
  configure("delta_releases = 11");
  for (int version = 0; version < 12; ++version) publish(std::to_string(version));
  size_t bases = 0;
  options.make_patches = [&](const PatchJob& job) {
    bases = job.earlier.size();
    return decltype(Layout::patches)();
  };
  publish("12");
  EXPECT_EQ(bases, 11U);
}

TEST_F(Channels, RefusesOneThatThisKeyDidNotSign) {
  promote("1");
  EXPECT_THAT([&] { ChannelWriter(repo, "live", SigningKey::generate()); }, fails(Fault::untrusted, "another key"));
  const Bytes object = repo.read("channels/live").value();
  repo.write_once("channels/beta", object);
  EXPECT_THAT([&] { ChannelWriter(repo, "beta", key); }, fails(Fault::invalid, "a copy of 'live'"));
  repo.swap("channels/live", object, object + " ");
  EXPECT_THAT([&] { promote("2"); }, fails(Fault::corrupt, "signature"));
}

TEST_F(Channels, RecentReleasesIncludeWhatAChannelNames) {
  publish("old");
  options.channel.reset();
  for (const char* version : {"c", "b", "a"}) publish(version);
  std::vector<std::string> versions;
  for (const StoredRelease& each : recent_releases(repo, 2, "new", {})) versions.push_back(each.ref.version);
  EXPECT_THAT(versions, testing::ElementsAre("a", "b", "old"));
  EXPECT_THAT([&] { load_release(repo, "d"); }, fails(Fault::not_found, "a, b, c, old"));
}

}  // namespace
}  // namespace sprout::ops
