#include <png.h>

#include <random>

#include "core/files.hpp"
#include "core/path.hpp"
#include "tests/server_tools/studio.hpp"

namespace sprout::ops {
namespace {

using test::fails;
using test::noise;
using test::prose;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Bytes noisy_png() {
  png_image image{.version = PNG_IMAGE_VERSION, .width = 400, .height = 400, .format = PNG_FORMAT_RGB};
  Bytes file(1'000'000, '\0');
  size_t size = file.size();
  png_image_write_to_memory(&image, file.data(), &size, 0, noise(480'000, 1).data(), 0, nullptr);
  return file.substr(0, size);
}

// Calls a hook before each write.
class WatchedRepo : public FolderRepo {
 public:
  WatchedRepo(const std::string& path, std::function<void(const std::string&)> hook)
      : FolderRepo(path), hook_(std::move(hook)) {}
  bool write_once(const std::string& object, ByteView bytes) override {
    watch(object);
    return FolderRepo::write_once(object, bytes);
  }
  std::unique_ptr<Upload> start_upload(const std::string& folder, size_t expected_size) override {
    return Repo::start_upload(folder, expected_size);  // NOLINT(bugprone-parent-virtual-call): it ends in write_once
  }
  bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) override {
    watch(object);
    return FolderRepo::swap(object, expected, bytes);
  }

 private:
  // Packs are written by several threads.
  void watch(const std::string& object) {
    const std::lock_guard lock(mutex_);
    hook_(object);
  }

  std::mutex mutex_;
  std::function<void(const std::string&)> hook_;
};

class Publish : public testing::Test, protected test::Studio {
 protected:
  void write_small_files(uint64_t first, uint64_t count) const {
    for (uint64_t i = first; i < first + count; ++i) write(fmt::format("text/{}", i), prose(1500, i));
  }
};

TEST_F(Publish, RoundTripsOddFiles) {
  std::map<std::string, Bytes> files = {{"empty", ""},
                                        {"zeros", Bytes(500'000, '\0')},
                                        {"a b%#", noise(200'000, 1)},
                                        {"地图", prose(300'000, 1)},
                                        {"cafe\u0301", "x"}};
  for (const auto& [path, bytes] : files) write(path, bytes);
  make_folders(folder / "build/nothing");
  files["nothing"] = "/";
  const Published published = publish();
  EXPECT_EQ(contents(published.stored), files);
  EXPECT_EQ(published.stored.release.files, 5U);
  EXPECT_EQ(published.stored.release.bytes, 1'000'001U);
  EXPECT_EQ(live().release.builds.at(0), published.stored.ref);
}

TEST_F(Publish, AnEmptyBuildIsARelease) { EXPECT_THAT(contents(publish().stored), IsEmpty()); }

TEST_F(Publish, EveryReleaseOfARandomHistoryReadsBack) {
  std::mt19937_64 random(1);
  std::map<std::string, Bytes> files;
  std::vector<std::pair<StoredRelease, std::map<std::string, Bytes>>> history;
  for (int version = 0; version < 13; ++version) {
    for (int edit = 0; edit < 6; ++edit) {
      const std::string path = std::to_string(random() % 25);
      Bytes& bytes = files[path];
      const Bytes added = (random() % 2 == 0 ? noise : prose)(random() % 150'000, random() % 4);
      bytes.replace(random() % (bytes.size() + 1), random() % 100'000, added);
      write(path, bytes);
    }
    configure("", random() % 1'000'000);
    options.traces.clear();
    if (random() % 2 == 0) trace({{0, Use::read, files.begin()->first, {0, 100}, random() % 100'000}});
    history.emplace_back(publish(std::to_string(version)).stored, files);
  }
  for (const auto& [stored, expected] : history) EXPECT_TRUE(contents(stored) == expected) << stored.ref.version;
}

TEST_F(Publish, StoresEachChunkOnce) {
  write("a", noise(1'000'000, 1));
  write("copy", noise(1'000'000, 1));
  EXPECT_LT(publish("1").bytes_written, 1'010'000U);
  write("moved", "prefix" + noise(1'000'000, 1));
  EXPECT_LT(publish("2").bytes_written, 200'000U);
}

TEST_F(Publish, TheSameVersionIsARepackOrAnError) {
  write("a", noise(100'000, 1));
  const Published first = publish();
  trace({{0, Use::read, "a", {0, 10}, 100'000}});
  options.build = parent_of(folder.write("elsewhere/a", noise(100'000, 1)));
  const Published second = publish();
  EXPECT_TRUE(second.repacked);
  EXPECT_EQ(second.stored.ref.release, first.stored.ref.release);
  EXPECT_EQ(load_release(repo, "1").ref, second.stored.ref);
  folder.write("elsewhere/a", "other");
  EXPECT_THAT([&] { publish(); }, fails(Fault::invalid, "a release never changes"));
  EXPECT_EQ(live().release.builds.at(0), second.stored.ref);
}

TEST_F(Publish, SmallFilesShareADictionaryThatLaterReleasesKeep) {
  write_small_files(0, 400);
  const Published first = publish("1");
  ASSERT_EQ(first.stored.layout.dictionaries.size(), 1U);
  EXPECT_LT(first.stored.layout.full_size, 200'000U);

  FolderRepo other(folder / "other");
  EXPECT_EQ(publish("1", other).stored.layout.dictionaries, first.stored.layout.dictionaries);
  write_small_files(400, 5);
  const Published second = publish("2");
  EXPECT_EQ(second.stored.layout.dictionaries, first.stored.layout.dictionaries);
  EXPECT_EQ(contents(second.stored).at("text/7"), prose(1500, 7));
}

TEST_F(Publish, TrainsADictionaryForALaterReleaseThatBringsTheSmallFiles) {
  write("large", noise(100'000, 1));
  EXPECT_THAT(publish("1").stored.layout.dictionaries, IsEmpty());
  write_small_files(0, 400);
  const Published second = publish("2");
  EXPECT_EQ(second.stored.layout.dictionaries.size(), 1U);
  EXPECT_EQ(contents(second.stored).at("text/7"), prose(1500, 7));
}

TEST_F(Publish, TrainsNoDictionaryOnCopiesOfAFewFiles) {
  for (uint64_t i = 0; i < 400; ++i) write(std::to_string(i), noise(1500, i % 40));
  EXPECT_THAT(publish().stored.layout.dictionaries, IsEmpty());
}

TEST_F(Publish, TrainsNoDictionaryThatDoesNotPay) {
  for (uint64_t i = 0; i < 200; ++i) write(std::to_string(i), noise(1500, i));
  EXPECT_THAT(publish().stored.layout.dictionaries, IsEmpty());
}

TEST_F(Publish, ALostPackIsWrittenAgain) {
  write("a", noise(300'000, 1));
  const ReleaseReader reader = open(publish("1"));
  os::remove(folder / ("repo/" + pack_object(reader.locate(reader.manifest().find("a").value())[0].location.pack)));
  EXPECT_EQ(contents(publish("2").stored).at("a"), noise(300'000, 1));
}

TEST_F(Publish, AFileThatChangesMeanwhileIsAnError) {
  configure("", 0);
  // Before its second reading, and after it.
  for (const char* moment : {"repo.json", "packs/"}) {
    write("a", noise(100'000, 1));
    WatchedRepo watched(folder / "repo", [&](const std::string& object) {
      if (object.starts_with(moment)) write("a", noise(100'001, 2));
    });
    EXPECT_THAT([&] { publish("1", watched); }, fails(Fault::invalid, "a changed while it was being published"));
    EXPECT_THAT(repo.list("releases"), IsEmpty());
  }
}

TEST_F(Publish, StoppedAtAnyWriteItLeavesTheChannelWholeAndARerunFinishes) {
  write("a", "first");
  publish("0");
  bool stopped = true;
  uint64_t allowed = 0;
  for (; stopped; ++allowed) {
    const ReleaseRef before = live().release.builds.at(0);
    const std::string version = std::to_string(allowed + 1);
    write("a", noise(100'000, allowed));
    std::atomic<uint64_t> writes = 0;
    WatchedRepo dying(folder / "repo", [&](const std::string&) {
      if (++writes > allowed) fail(Fault::cancelled, "killed");
    });
    try {
      publish(version, dying);
      stopped = false;
    } catch (const Error&) {
      EXPECT_EQ(live().release.builds.at(0), before);
      for (const std::string& name : repo.list("layouts")) EXPECT_EQ(contents(load_release(repo, name)).size(), 1U);
      publish(version);
    }
    EXPECT_EQ(contents(load_release(repo, live().release.builds.at(0))).at("a"), noise(100'000, allowed));
  }
  EXPECT_GT(allowed, 6U);
}

TEST_F(Publish, StrictStopsBeforeTheVersionIsTaken) {
  write("a", noise(100'000, 1));
  configure("[[rule]]\nmatch = ['a']\npriority = 'boot'", 50'000);
  options.strict = true;
  EXPECT_THAT([&] { publish(); }, fails(Fault::invalid, "--strict"));
  EXPECT_THAT(repo.list("releases"), IsEmpty());
  EXPECT_THAT(repo.list("channels"), IsEmpty());
}

TEST_F(Publish, AnUnchangedFileKeepsItsStandInWhereverItMoved) {
  configure("[[rule]]\nmatch = ['**/*.png']\nstand_in = 'smaller-image'");
  write("a.png", noisy_png());
  write("broken.png", noise(100'000, 1));
  const Published first = publish("1");
  EXPECT_EQ(first.stand_ins_made, 2U);
  EXPECT_THAT(notices.warnings(), ElementsAre(HasSubstr("broken.png")));
  EXPECT_EQ(open(first).manifest().find("broken.png").value().level_count, 1U);

  os::remove(folder / "build/broken.png");
  os::rename(folder / "build/a.png", folder / "build/b.png");
  const Published second = publish("2");
  EXPECT_EQ(second.stand_ins_made, 0U);
  const ReleaseReader before = open(first);
  const ReleaseReader after = open(second);
  EXPECT_EQ(after.locate(after.manifest().find("b.png").value(), 1),
            before.locate(before.manifest().find("a.png").value(), 1));
}

TEST(QuickPublish, PacksLargeFilesAsItReadsThemAndStoresNothingTwice) {
  test::Studio studio;
  const std::map<std::string, Bytes> files = {{"a-small", prose(1000, 1)},
                                              {"copy", noise(5'000'000, 2)},
                                              {"mixed", noise(2'500'000, 3) + prose(2'500'000, 4)},
                                              {"noise", noise(5'000'000, 2)},
                                              {"start", noise(5'000'000, 2).substr(0, 300'000)},
                                              {"zeros", Bytes(5'000'000, '\0')}};
  for (const auto& [path, bytes] : files) studio.write(path, bytes);
  studio.configure("", 1'000'000);
  // Another repo, which has a release, packs them after reading.
  FolderRepo used(studio.folder / "used");
  studio.options.build = std::string(parent_of(studio.folder.write("other/file", "other")));
  studio.publish("0", used);
  studio.options.build = studio.folder / "build";
  const Published later = studio.publish("1", used);
  const Published early = studio.publish("1");
  EXPECT_EQ(studio.contents(early.stored), files);
  EXPECT_EQ(early.stored.ref.release, later.stored.ref.release);
  EXPECT_NEAR(static_cast<double>(early.bytes_written), static_cast<double>(later.bytes_written), 10'000);
  EXPECT_NEAR(static_cast<double>(early.stored.layout.boot_size), 310'000, 10'000);
  EXPECT_LT(studio.publish("2").bytes_written, 10'000U);
}

TEST(QuickPublish, PacksSmallFilesPastTheBootSetAsItReadsThemAndChoosesTheSameBootSet) {
  for (const auto make : {&noise, &prose}) {
    test::Studio studio;
    std::map<std::string, Bytes> files;
    for (size_t i = 0; i < 300; ++i) files[std::to_string(i)] = make(1000 + i * 7919 % 50'000, i);
    for (const auto& [path, bytes] : files) studio.write(path, bytes);
    studio.configure("", 600'000);
    const Published early = studio.publish("1");
    FolderRepo other(studio.folder / "other");
    studio.options.strict = true;  // which packs nothing until all is read
    const Published later = studio.publish("1", other);
    EXPECT_EQ(studio.contents(early.stored), files);
    ASSERT_EQ(early.boot.groups.size(), later.boot.groups.size());
    for (size_t i = 0; i < early.boot.groups.size(); ++i)
      EXPECT_EQ(early.boot.groups[i].wire_size, later.boot.groups[i].wire_size);
    EXPECT_GT(studio.repo.list("packs").size(), other.list("packs").size());
    EXPECT_NEAR(static_cast<double>(early.bytes_written), static_cast<double>(later.bytes_written), 2000);
  }
}

}  // namespace
}  // namespace sprout::ops
