#include <random>

#include "core/crypto/sha256.hpp"
#include "core/format/pack_index.hpp"
#include "tests/support/stored_tree.hpp"

namespace sprout {
namespace {

EntryDraft file(const std::string& path, size_t chunks = 1) {
  EntryDraft entry{.path = path, .levels = {{}}};
  for (size_t i = 0; i < chunks; ++i) entry.levels[0].chunks.push_back({sha256(path + std::to_string(i)), 1000});
  return entry;
}
EntryDraft folder(const std::string& path) { return {.path = path, .kind = os::FileKind::folder}; }
EntryDraft link(const std::string& path, const std::string& to) {
  return {.path = path, .kind = os::FileKind::link, .link_target = to};
}

test::StoredTree store(std::vector<EntryDraft> entries, Lookup lookup = Lookup::exact) {
  std::ranges::sort(entries, {}, [&](const EntryDraft& entry) { return entry_key(entry.path, lookup); });
  return test::StoredTree([&](TreeWriter& out) { write_manifest(out, entries, lookup); });
}

TEST(Manifest, ResolvesPathsAsAFileSystemDoes) {
  test::StoredTree stored =
      store({folder("a"), folder("a/b"), folder("a/b/c"), file("a/b/c/g"), file("a/f"), link("deep", "a/b"),
             link("loop", "loop"), link("out", "../x"), link("a/self", "./f")});
  const Manifest manifest(stored.root, Lookup::exact, stored.loader());
  for (const char* path : {"a/f", "/a//f", "./a/b/../f", "deep/../f", "a/self", "deep/../self"})
    EXPECT_EQ(manifest.resolve(path).value().path(), "a/f");
  for (const char* path : {"A/f", "a\\f", "loop", "out", "..", "a/f/x", "a/none/../f", "none", "a/none/f", "deep/none"})
    EXPECT_FALSE(manifest.resolve(path)) << path;
  EXPECT_EQ(manifest.resolve("deep/c/g").value().path(), "a/b/c/g");
}

TEST(Manifest, WindowsLookupIgnoresCaseFormAndSlashButKeepsTheSpelling) {
  test::StoredTree stored = store({folder("Data"), file("Data/\u00c9t\u00e9.PNG")}, Lookup::windows);
  const Manifest manifest(stored.root, Lookup::windows, stored.loader());
  EXPECT_EQ(manifest.resolve("DATA\\e\u0301TE\u0301.png").value().path(), "Data/\u00c9t\u00e9.PNG");
  std::vector<std::string> names;
  manifest.list("dATA", [&](const Entry& entry) { names.emplace_back(entry.name()); });
  EXPECT_THAT(names, testing::ElementsAre("\u00c9t\u00e9.PNG"));
}

TEST(Manifest, APathThatLeavesTheInstallIsRefused) {
  for (const char* path : {"..", "../x", "/etc/x", "a/../../x", "a/./x"}) {
    test::StoredTree stored = store({file(path)});
    const Manifest manifest(stored.root, Lookup::exact, stored.loader());
    EXPECT_THAT([&] { manifest.walk([](const Entry&) { return true; }); }, test::fails(Fault::corrupt)) << path;
  }
}

TEST(Manifest, AnyRangeOfALongFileFindsItsChunksAndTheirLocations) {
  const std::vector<EntryDraft> entries = {file("a", 16), file("b", 17), file("c", 20'000)};
  const auto location_of = [](const Hash& hash) {
    return Location{PackId{{hash.bytes[0]}}, static_cast<uint32_t>(hash.head() % 60'000),
                    static_cast<uint32_t>(1 + hash.head() % 1000)};
  };
  test::StoredTree stored = store(entries);
  test::StoredTree located([&](TreeWriter& out) { write_pack_index(out, {}, entries, Lookup::exact, location_of); });
  const Manifest manifest(stored.root, Lookup::exact, stored.loader());
  const PackIndex index(located.root, located.loader());
  std::mt19937 random(1);
  for (size_t round = 0; round < 300; ++round) {
    const EntryDraft& draft = entries[round % 3];
    const std::vector<ChunkRef>& chunks = draft.levels[0].chunks;
    const uint64_t begin = random() % (chunks.size() * 1000 + 500) / 500 * 500;
    const Range range{begin, begin + 1 + random() % 90'000};
    std::vector<LocatedChunk> expected;
    for (size_t i = begin / 1000; i < chunks.size() && i * 1000 < range.end; ++i)
      expected.push_back({chunks[i], location_of(chunks[i].hash)});
    std::vector<LocatedChunk> found;
    index.locate(manifest, manifest.find(draft.path).value(), 0, range, found);
    ASSERT_TRUE(found == expected) << draft.path << " at " << begin;
  }
}

}  // namespace
}  // namespace sprout
