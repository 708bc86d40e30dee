#include "downloader/jobs/file_list.hpp"

#include "core/files.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

using test::fails;

PlacedEntry file(std::string path) { return {std::move(path), os::FileKind::file, 0644, "", {{Hash(), 5}}}; }
PlacedEntry folder(std::string path) { return {std::move(path), os::FileKind::folder, 0755}; }
PlacedEntry link(std::string path, std::string target) {
  return {std::move(path), os::FileKind::link, 0777, std::move(target)};
}

PlacedFiles list_of(std::vector<PlacedEntry> entries) {
  std::ranges::sort(entries, {}, &PlacedEntry::path);
  return {{}, std::move(entries)};
}

auto checking(std::vector<PlacedEntry> entries, const char* platform = "linux") {
  return [list = list_of(std::move(entries)), platform] { check_list(list, {"out", "out/.sprout-export"}, platform); };
}

TEST(FileList, NothingReachesOutsideOrIntoSproutsOwnFolder) {
  for (const char* path : {"", "/etc", "..", "../a", "a/../../b", ".sprout", ".SPROUT", "SPROUT~1", ".Sprout-Export"}) {
    EXPECT_THAT(checking({file(path)}), fails(Fault::corrupt, "not a place")) << path;
  }
  for (const char* target : {"/etc", "..", "a/../..", ".sprout/trust.json", ".Sprout", "C:/x"}) {
    EXPECT_THAT(checking({link("l", target)}), fails(Fault::corrupt, "leads out")) << target;
  }
  EXPECT_THAT(checking({folder("a"), link("a/up", ".."), link("l", "a/up/..")}), fails(Fault::corrupt, "leads out"));
  EXPECT_NO_THROW(checking({folder("a"), file("a/.sprout"), link("a/up", ".."), link("l", "nowhere")})());
}

TEST(FileList, MustBeATree) {
  EXPECT_THAT(checking({link("l", "."), file("l/a")}), fails(Fault::corrupt, "in a folder"));
  EXPECT_THAT(checking({file("a/b")}), fails(Fault::corrupt, "in a folder"));
  EXPECT_THAT(checking({folder("a"), link("a", "b")}), fails(Fault::corrupt, "twice"));
}

TEST(FileList, WindowsRefusesNamesThatItCannotHold) {
  for (const char* name : {"con", "a:b", ".sprout.", "a "}) {
    EXPECT_THAT(checking({file(name)}, "windows"), fails(Fault::invalid, name));
  }
  EXPECT_THROW(checking({file("..\\a")}, "windows")(), Error);
  EXPECT_THAT(checking({file("a"), file("A")}, "windows"), fails(Fault::invalid, "only in case"));
}

TEST(FileList, LinksGiveWayToCopies) {
  PlacedFiles list = list_of({folder("d"), file("d/f"), link("d/g", "f"), link("d/up", ".."), link("d/here", "."),
                              link("e", "d"), link("dangling", "x"), link("loop", "loop")});
  std::vector<std::string> notes;
  copy_links(list, [&](const std::string& note) { notes.push_back(note); });
  std::vector<std::string> paths;
  for (const PlacedEntry& entry : list.entries) paths.push_back(entry.path);
  EXPECT_THAT(paths, testing::ElementsAre("d", "d/f", "d/g", "e", "e/f", "e/g"));
  EXPECT_EQ(list.summary.bytes, 20U);
  EXPECT_THAT(notes, testing::Contains(testing::HasSubstr("dangling")));
}

TEST(PlacedRecord, RoundTripsAndIsIgnoredWhenCutShort) {
  const test::TempFolder temp;
  PlacedFiles list = list_of({file("a"), link("b", "a")});
  list.entries[0].patched = {{2, 4}};
  save_placed(temp / "first", list);
  save_placed(temp / "second", load_placed(temp / "first").value());
  const Bytes bytes = read_file(temp / "first");
  EXPECT_EQ(read_file(temp / "second"), bytes);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(load_placed(temp.write(std::to_string(size), bytes.substr(0, size))));
  }
}

}  // namespace
}  // namespace sprout::downloader
