#include "vfs/overlays.hpp"

#include "tests/support/support.hpp"

namespace sprout::vfs {
namespace {

using test::fails;
using testing::ElementsAre;

class Overlaid : public testing::Test {
 protected:
  Overlaid() {
    for (const char* path : {"game/art/hero", "game/art/tree", "game/maps/town", "game/notes", "one/art/hero",
                             "one/art/Extra", "two/art/hero", "secret"}) {
      folder_.write(path, path);
    }
    attach(Lookup::exact);
  }

  void attach(Lookup lookup) {
    files_.emplace(open_build(folder_ / "game", lookup));
    files_->add(folder_ / "one");
    files_->add(folder_ / "two");
  }

  Bytes read(std::string_view path) const { return Bytes(files_->open(path, {})->view(0, kWholeFile, {}).bytes); }

  std::vector<std::string> names(std::string_view folder) const {
    std::vector<std::string> found;
    for (const Listed& listed : files_->list(folder, {})) found.push_back(listed.name);
    return found;
  }

  test::TempFolder folder_;
  std::optional<Overlays> files_;
};

TEST_F(Overlaid, TheLastOverlayWinsAndFoldersMerge) {
  EXPECT_EQ(read("art/hero"), "two/art/hero");
  EXPECT_EQ(read("./art//tree"), "game/art/tree");
  EXPECT_EQ(files_->stat("art/Extra", {}).value().sizes[0], 13U);
  EXPECT_THAT(names("art"), ElementsAre("Extra", "hero", "tree"));
  EXPECT_THAT(names(""), ElementsAre("art", "maps", "notes"));
  files_->add(folder_ / "one/");
  EXPECT_EQ(read("art/hero"), "one/art/hero");
  files_->remove(folder_ / "one");
  files_->remove(folder_ / "two");
  EXPECT_EQ(read("art/hero"), "game/art/hero");
}

TEST_F(Overlaid, FilesThatAreSavedOrDeletedShowAtOnce) {
  folder_.write("one/notes", "draft");
  EXPECT_EQ(read("notes"), "draft");
  os::remove(folder_ / "one/notes");
  EXPECT_EQ(read("notes"), "game/notes");
}

TEST_F(Overlaid, AFileHidesAFolderAndAFolderAFile) {
  folder_.write("one/maps", "file");
  folder_.write("two/notes/first", "");
  EXPECT_FALSE(files_->stat("maps/town", {}));
  EXPECT_THAT([&] { read("maps/town"); }, fails(Fault::not_found, "hidden"));
  EXPECT_THAT([&] { files_->prefetch("maps/town", "", Priority::normal, {}); }, fails(Fault::not_found));
  EXPECT_THAT([&] { names("maps"); }, fails(Fault::invalid));
  EXPECT_THAT(names("notes"), ElementsAre("first"));
  folder_.write("two/maps/cave", "");
  EXPECT_THAT(names("maps"), ElementsAre("cave"));
  EXPECT_FALSE(files_->stat("maps/town", {}));
}

TEST_F(Overlaid, WindowsLookupTakesAnyCaseAndListsANameOnce) {
  folder_.write("three/ART/Tree", "mod");
  attach(Lookup::windows);
  files_->add(folder_ / "three");
  EXPECT_EQ(read("Art\\TREE"), "mod");
  EXPECT_EQ(read("art\\extra"), "one/art/Extra");
  EXPECT_THAT(names("aRt"), ElementsAre("Extra", "hero", "Tree"));
}

TEST_F(Overlaid, NoPathLeavesTheFolder) {
  attach(Lookup::windows);
  for (const std::string& path :
       std::vector<std::string>{"../secret", "art/../../secret", "..\\secret", folder_ / "secret"})
    EXPECT_FALSE(files_->stat(path, {})) << path;
}

TEST_F(Overlaid, OnlyAFolderCanBeAnOverlay) {
  EXPECT_THAT([&] { files_->add(folder_ / "secret"); }, fails(Fault::invalid, "not a folder"));
  EXPECT_THAT([&] { files_->add(folder_ / "none"); }, fails(Fault::not_found));
  EXPECT_THAT([&] { files_->add(""); }, fails(Fault::not_found));
  EXPECT_THAT([&] { files_->remove(folder_ / "game"); }, fails(Fault::not_found, "not an overlay"));
}

}  // namespace
}  // namespace sprout::vfs
