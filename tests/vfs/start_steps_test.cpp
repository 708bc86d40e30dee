#include "vfs/mount/start_steps.hpp"

#include "core/files.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"
#include "tests/support/support.hpp"

namespace sprout::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using vfs::StartStep;
using vfs::StartSteps;
using Kind = StartStep::Kind;

constexpr uint64_t kBlock = StartStep::kBlock;

class Steps : public testing::Test {
 protected:
  std::vector<StartStep> kept() const { return StartSteps(file_).earlier(); }

  TempFolder folder_;
  std::string file_ = folder_ / "steps";
};

TEST_F(Steps, ReadsStayWhileTheirFileIsOpenedAndKeepsItsSize) {
  {
    StartSteps run(file_);
    run.note({.path = "name"});
    for (const char* path : {"same", "grown", "unopened"}) run.note_read(path, kBlock + 1, {0, 9 * kBlock});
  }
  {
    StartSteps run(file_);
    run.note_read("same", kBlock + 1, {0, 1});
    run.note_read("grown", kBlock + 2, {0, 1});
  }
  EXPECT_THAT(kept(), UnorderedElementsAre(StartStep{.path = "name"}, StartStep{Kind::read, "same", 0, kBlock + 1},
                                           StartStep{Kind::read, "same", kBlock, kBlock + 1},
                                           StartStep{Kind::read, "grown", 0, kBlock + 2}));
}

TEST_F(Steps, NamesThatOnlyOneRunUsedDoNotPileUp) {
  for (int run = 0; run < 2 * StartSteps::kMostRuns; ++run)
    StartSteps(file_).note({.path = fmt::format("log-{}", run)});
  EXPECT_EQ(kept().size(), StartSteps::kMostRuns);
}

TEST_F(Steps, TheEarliestAreKeptUpToTheLimits) {
  StartSteps(file_).note_read("pack", 1ULL << 40, {0, 2 * StartSteps::kMostRead});
  EXPECT_EQ(kept().size(), StartSteps::kMostRead / kBlock);
  EXPECT_EQ(kept().front().offset, 0U);
  for (const char* prefix : {"a", "b"}) {
    StartSteps run(file_);
    for (size_t i = 0; i < StartSteps::kMostSteps; ++i) run.note({.path = fmt::format("{}{}", prefix, i)});
  }
  EXPECT_EQ(kept().size(), StartSteps::kMostSteps);
}

TEST_F(Steps, ADamagedFileLeadsNowhereOutsideAndIsReplaced) {
  StartSteps(file_).note_read("data/file", 3 * kBlock, {0, 3 * kBlock});
  const Bytes whole = read_file(file_);
  for (size_t at = 0; at < whole.size(); ++at) {
    folder_.write("steps", whole.substr(0, at));
    EXPECT_THAT(kept(), IsEmpty());
    folder_.write("steps", Bytes(whole).replace(at, 3, "../"));
    for (const StartStep& step : kept()) EXPECT_TRUE(is_canonical(step.path)) << step.path;
  }
  folder_.write("steps", "\x02 from a newer Sprout");
  StartSteps(file_).note({.path = "name"});
  EXPECT_THAT(kept(), ElementsAre(StartStep{.path = "name"}));
}

TEST_F(Steps, AFolderThatCannotBeWrittenIsNoError) {
  StartSteps(folder_ / "missing/steps").note({.path = "name"});
  EXPECT_THAT(os::list(folder_ / ""), IsEmpty());
}

}  // namespace
}  // namespace sprout::test
