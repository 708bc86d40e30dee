#include "server_tools/commands/iso_time.hpp"

#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

TEST(IsoTime, ReadsEveryZone) {
  for (const char* text : {"2030-05-01T18:00Z", "2030-05-01t18:00:00.000z", "2030-05-01T20:00:00+02:00",
                           "2030-05-01T12:30-0530", "2030-05-02 03:00+09", "2030-05-01 18:00 UTC"}) {
    EXPECT_EQ(parse_time(text), 1'903'888'800) << text;
  }
}

TEST(IsoTime, RefusesWhatIsNoMoment) {
  for (const char* text : {"", "2030-05-01", "2030-05-01T18:00", "2030-02-30T18:00Z", "2030-05-01T25:00Z"}) {
    EXPECT_THAT([&] { parse_time(text); }, test::fails(Fault::invalid, "zone")) << text;
  }
}

}  // namespace
}  // namespace sprout::ops
