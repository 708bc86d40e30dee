#include "downloader/jobs/file_list.hpp"

#include "core/files.hpp"
#include "downloader/apply/staged_folders.hpp"
#include "tests/support/support.hpp"

namespace sprout::downloader {
namespace {

using test::fails;

PlacedEntry file(std::string_view path) {
  static const Bytes chunks = BinaryWriter().fixed(Hash()).varint(5).take();
  return {{path, os::FileKind::file, 0644}, {chunks, 1, 5}};
}
PlacedEntry folder(std::string_view path) { return {{path, os::FileKind::folder, 0755}}; }
PlacedEntry link(std::string_view path, std::string_view target) { return {{path, os::FileKind::link, 0777, target}}; }

PlacedFiles list_of(const std::vector<PlacedEntry>& entries) {
  PlacedFilesWriter list("");
  for (const PlacedEntry& entry : entries) list.add(entry);
  return list.finish();
}

auto checking(const std::vector<PlacedEntry>& entries, const char* platform = "linux") {
  return [list = list_of(entries), platform] { check_list(list, {"out", "out/.sprout-export"}, platform); };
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
  list = copy_links(list, "", [&](const std::string& note) { notes.push_back(note); });
  std::vector<std::string> paths;
  for (size_t i = 0; i < list.size(); ++i) paths.emplace_back(list.path(i));
  EXPECT_THAT(paths, testing::ElementsAre("d", "d/f", "d/g", "e", "e/f", "e/g"));
  EXPECT_EQ(list.summary.bytes, 20U);
  EXPECT_THAT(notes, testing::Contains(testing::HasSubstr("dangling")));
}

TEST(PlacedRecord, RoundTripsAndIsIgnoredWhenCutShort) {
  const test::TempFolder temp;
  PlacedEntry patched = file("a");
  patched.patched = {{2, 4}};
  save_placed(temp / "first", list_of({patched, link("b", "a")}));
  save_placed(temp / "second", load_placed(temp / "first").value());
  const Bytes bytes = read_file(temp / "first");
  EXPECT_EQ(read_file(temp / "second"), bytes);
  for (size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_FALSE(load_placed(temp.write(std::to_string(size), bytes.substr(0, size))));
  }
}

TEST(PlacedRecord, OneTooLongForMemoryIsSortedAndRoundTrips) {
  constexpr size_t kCount = 5'000;
  const test::TempFolder temp;
  const auto path_of = [](size_t number) { return fmt::format("{:04}{:x<3000}", number, ""); };
  PlacedFilesWriter writer(temp / "");
  for (size_t i = 0; i < kCount; ++i) writer.add(file(path_of(i * 7 % kCount)));
  save_placed(temp / "placed", writer.finish());
  const PlacedFiles list = load_placed(temp / "placed").value();
  ASSERT_EQ(list.size(), kCount);
  EXPECT_EQ(list.summary.bytes, 5 * kCount);
  for (size_t i = 0; i < kCount; ++i) ASSERT_EQ(list.find(path_of(i)), i);
  EXPECT_EQ(list[kCount - 1].chunks, file("").chunks);
}

TEST(StagedFolders, HoldTheirFilesButForLinksAndTwins) {
  const test::TempFolder temp;
  const Site site{temp / "game", temp / "own"};
  Journal journal(list_of({folder("d"), file("d.txt"), folder("d/e"), file("d/e/F"), file("d/e/f"), link("d/l", "e")}));
  for (size_t i = 0; i < journal.size(); ++i) journal.set_step(i, Step::add);
  add_with_folders(journal);
  make_folders(site.own);
  journal.save(site.journal());
  const Journal loaded(load_placed(site.journal()).value());
  EXPECT_EQ(loaded.staged(site, 3), loaded.staged(site, 0) + "/e/F");
  for (const size_t alone : {0, 1, 4, 5}) EXPECT_EQ(parent_of(loaded.staged(site, alone)), site.staging()) << alone;

  make_folders(loaded.staged(site, 2));
  EXPECT_NO_THROW(check_names_differ(site, loaded));
  const std::vector<std::string> stale = {loaded.staged(site, 2) + "/old", join(site.staging(), "old")};
  for (const std::string& path : {stale[0], stale[1], loaded.staged(site, 3)}) replace_file(path, "bytes");
  make_folders(loaded.staged(site, 1));
  EXPECT_THAT(keep_useful(site, loaded), testing::ElementsAre(true, false, true, true, false, false));
  for (const std::string& path : {stale[0], stale[1], loaded.staged(site, 1)}) EXPECT_FALSE(os::info(path)) << path;
}

TEST(StagedFolders, TwoNamesThatMakeOneFileAreRefused) {
  const test::TempFolder temp;
  const Site site{temp / "game", temp / "own"};
  Journal journal(list_of({folder("d"), file("d/a"), file("d/a.")}));
  for (size_t i = 0; i < journal.size(); ++i) journal.set_step(i, Step::add);
  add_with_folders(journal);
  make_folders(journal.staged(site, 0));
  replace_file(journal.staged(site, 1), "bytes");
  EXPECT_THAT([&] { check_names_differ(site, journal); }, fails(Fault::invalid, "two names"));
}

}  // namespace
}  // namespace sprout::downloader
