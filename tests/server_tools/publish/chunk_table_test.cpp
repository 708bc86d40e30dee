#include "server_tools/publish/chunk_table.hpp"

#include "core/crypto/sha256.hpp"
#include "server_tools/repo/folder_repo.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

TEST(ChunkTable, ReadsAMadeChunkThatTheRepoHoldsInAnotherEncoding) {
  const test::TempFolder folder;
  FolderRepo repo(folder.path());
  const Bytes bytes(5000, 'x');
  const ChunkRef ref{sha256(bytes), 5000};
  PackWriter packs(repo);
  const Slot slot = packs.add(bytes);
  packs.flush();

  const Build build{};
  ChunkTable table(build, repo, Effort::normal);
  table.add_made(ref, encode_chunk(bytes, 3));
  EXPECT_EQ(table.read(table.add_stored({ref, packs.locate(slot)})), bytes);
}

}  // namespace
}  // namespace sprout::ops
