#include "core/format/ties.hpp"

#include "tests/server_tools/studio.hpp"

namespace sprout::ops {
namespace {

using test::noise;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Ties : public testing::Test, protected test::Studio {
 protected:
  void add(std::initializer_list<std::string> paths, size_t size = 20'000) {
    for (const std::string& path : paths) write(path, noise(size, checksum(path)));
  }

  std::vector<std::string> tied_to(const Published& published, std::string_view path) const {
    const ReleaseReader reader = open(published);
    std::vector<std::string> found;
    TieWalk(reader.manifest()).from(reader.manifest().find(path).value(), [&](const Entry& entry) {
      found.push_back(entry.path());
      return true;
    });
    return found;
  }

  std::vector<uint64_t> sizes(const Published& published, std::string_view path) const {
    const Entry entry = open(published).manifest().find(path).value();
    std::vector<uint64_t> found(entry.level_count);
    for (size_t level = 0; level < found.size(); ++level) found[level] = entry.levels.at(level).size;
    return found;
  }

  // As "path:level".
  std::vector<std::string> boot_set(const Published& published) const {
    std::vector<std::string> found;
    open(published).index().each_staged(Stage::boot, [&](const StagedItem& item) {
      if (item.use == Use::read) found.push_back(fmt::format("{}:{}", item.path, item.level));
    });
    return found;
  }
};

TEST_F(Ties, NeedsAddUpTakeFieldsAndMayGoRound) {
  add({"m/a.glb", "m/a.png", "m/ab.png", "m/b.glb", "shared/x/1", "shared/2", "shared2", "other"}, 10);
  configure(
      "[[rule]]\nmatch = 'm/*.glb'\nneeds = '{dir}/{stem}.png'\n[[rule]]\nmatch = 'm/a.glb'\nneeds = 'shared'\n"
      "[[rule]]\nmatch = 'shared/2'\nneeds = 'm/a.*'");
  const Published published = publish();
  EXPECT_THAT(tied_to(published, "shared/2"), UnorderedElementsAre("m/a.glb", "m/a.png", "shared/x/1", "shared/2"));
  EXPECT_THAT(tied_to(published, "other"), ElementsAre("other"));
  EXPECT_THAT(notices.warnings(), ElementsAre(HasSubstr("sprout.toml:2: m/b.png")));
}

TEST_F(Ties, ALongListIsStoredOnceForAllThatNeedIt) {
  constexpr size_t kCount = 300;
  for (size_t i = 0; i < kCount; ++i) {
    for (const char* folder : {"cells", "own", "shared"}) write(fmt::format("{}/file-{}", folder, i), "");
  }
  const uint64_t untied = publish("1").stored.release.manifest.wire_size;
  configure("[[rule]]\nmatch = 'cells'\nneeds = ['shared', 'own/{stem}']");
  const Published tied = publish("2");
  EXPECT_EQ(tied_to(tied, "cells/file-7").size(), kCount + 2);
  EXPECT_LT(tied.stored.release.manifest.wire_size, untied + 30 * kCount);
}

TEST_F(Ties, TheBootSetAndACompleteInstallTakeWhatIsNeeded) {
  add({"menu", "font", "glyphs", "level", "extra", "unrelated"});
  write("t.tsv", "path\tpriority\tneeds\n*\ton-demand\nmenu\tboot\tfont\nfont\t\tglyphs\nlevel\tlow\textra\n");
  configure("[[rule]]\ntable = 't.tsv'", 0);
  const Published published = publish();
  EXPECT_THAT(boot_set(published), UnorderedElementsAre("menu:0", "font:0", "glyphs:0"));
  EXPECT_EQ(open(published).manifest().find("extra").value().priority, Priority::low);
  EXPECT_FALSE(contents(published.stored).contains("t.tsv"));
}

TEST_F(Ties, ATracedFileBringsTheStandInsOfWhatItNeeds) {
  add({"cell", "texture", "sound"});
  add({"low"}, 100);
  configure(
      "[[rule]]\nmatch = 'cell'\nneeds = ['texture', 'sound']\n[[rule]]\nmatch = 'texture'\nstand_in = { file = 'low' "
      "}",
      0);
  trace({{.use = Use::read, .path = "cell", .range = {0, 20'000}, .file_size = 20'000}});
  EXPECT_THAT(boot_set(publish()), UnorderedElementsAre("cell:0", "texture:1", "sound:0"));
}

TEST_F(Ties, ALadderIsInstalledAndPackedCoarsestFirst) {
  add({"art/a", "art/b"}, 200'000);
  add({"half/a", "half/b"}, 30'000);
  add({"least/a", "least/b"}, 1'000);
  const std::string rules =
      "[[rule]]\nmatch = 'art'\nstand_in = { file = ['half/{stem}', 'least/{stem}'] }\n"
      "[[rule]]\nmatch = ['half', 'least']\nexclude = true";
  configure(rules, 0);
  const ReleaseReader reader = open(publish("1"));
  const auto offset = [&](const char* path, size_t level) {
    return reader.locate(reader.manifest().find(path).value(), level).at(0).location.offset;
  };
  EXPECT_LT(offset("art/b", 2), offset("art/a", 1));
  EXPECT_LT(offset("art/b", 1), offset("art/a", 0));
  configure(rules, 50'000);
  EXPECT_THAT(boot_set(publish("2")), UnorderedElementsAre("art/a:2", "art/b:2", "art/a:1"));
}

TEST_F(Ties, AGroupsLaddersAreEquallyLongOrDroppedTogether) {
  add({"hero/mesh", "hero/atlas", "hero/rig", "orc/mesh", "orc/atlas"}, 900);
  add({"lod/hero/mesh", "lod/orc/mesh"}, 50);
  add({"lod/hero/atlas", "lod/box"}, 7);
  configure(
      "[[rule]]\nmatch = ['hero', 'orc']\ngroup = '{dir}'\n"
      "[[rule]]\nmatch = ['hero/atlas', 'orc/atlas']\nstand_in = { file = 'lod/{path}' }\n"
      "[[rule]]\nmatch = ['hero/mesh', 'orc/mesh']\nstand_in = { file = ['lod/{path}', 'lod/box'] }");
  const Published published = publish();
  EXPECT_THAT(sizes(published, "hero/mesh"), ElementsAre(900, 50, 7));
  EXPECT_THAT(sizes(published, "hero/atlas"), ElementsAre(900, 7, 7));
  EXPECT_THAT(sizes(published, "hero/rig"), ElementsAre(900, 900, 900));
  EXPECT_THAT(sizes(published, "orc/mesh"), ElementsAre(900));
  EXPECT_THAT(notices.warnings(), ElementsAre(HasSubstr("lod/orc/atlas"), HasSubstr("would not match")));
}

TEST_F(Ties, AnSdBundleStandsInWithNoSecondCopy) {
  add({"b/hd/x/forest", "b/hd/town", "sky.hd"}, 50'000);
  add({"b/sd/x/forest", "sky.sd"}, 5'000);
  write("t.csv", "path,stand-in\nb\\hd,b\\sd\n");
  configure("[[rule]]\ntable = 't.csv'\n[[rule]]\nmatch = '*.hd'\nstand_in = { bundle = '{stem}.sd' }");
  const Published published = publish();
  const ReleaseReader reader = open(published);
  for (const auto& [hd, sd] : {std::pair("b/hd/x/forest", "b/sd/x/forest"), std::pair("sky.hd", "sky.sd")}) {
    EXPECT_EQ(reader.locate(reader.manifest().find(hd).value(), 1), reader.locate(reader.manifest().find(sd).value()));
  }
  EXPECT_THAT(notices.warnings(), ElementsAre(HasSubstr("b/hd/town: the release has no file b/sd/town")));
}

TEST_F(Ties, AGroupPastTheLimitIsRefused) {
  for (size_t i = 0; i <= kMaxGroupSize; ++i) write(fmt::format("a/{}", i), "");
  configure("[[rule]]\nmatch = 'a'\ngroup = 'all'");
  EXPECT_THAT([&] { publish(); }, test::fails(Fault::invalid, "sprout.toml:2: the group 'all' passes the limit"));
}

}  // namespace
}  // namespace sprout::ops
