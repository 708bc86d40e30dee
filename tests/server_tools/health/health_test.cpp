#include <fmt/core.h>
#include <gtest/gtest.h>

#include "server_tools/health/access_log.hpp"
#include "server_tools/health/tally.hpp"

namespace sprout::ops {
namespace {

HealthReport sample() {
  return {.channel = "live",
          .release = "1.2+b",
          .platform = "linux",
          .result = "ok",
          .waits = 3,
          .waited = 1200,
          .missed = {"a b/%&\".png"}};
}

TEST(HealthReport, ComesBackWholeOrNotAtAll) {
  const std::string query = encode_query(sample());
  EXPECT_EQ(query.find_first_of("%+ \""), std::string::npos);
  EXPECT_EQ(decode_health_query(query), sample());
  for (size_t size = 0; size < query.size(); ++size) EXPECT_FALSE(decode_health_query(query.substr(0, size)));
}

TEST(HealthReport, HasOnlyCoarseFigures) {
  HealthReport report = sample();
  report.waited = 1234;
  EXPECT_EQ(encode_query(report), encode_query(sample()));
}

TEST(AccessLog, FindsTheQueryInEachFormat) {
  AccessLog log;
  EXPECT_EQ(log.query_of(R"(::1 - a b [02/Jan/2027:12:00:00 +0000] "GET /h?q=1 HTTP/2.0" 404 0 "-" "Sprout")"), "q=1");
  EXPECT_EQ(log.query_of(R"(cdn.example:443 192.0.2.1 - "" [02/Jan/2027:12:00:00 +0000] "GET /h?q=2 HTTP/1.1" 200 0)"),
            "q=2");
  EXPECT_EQ(log.query_of(R"(79a5 games [02/Jan/2027:12:00:00 +0000] 192.0.2.3 - 3E57 REST.GET.OBJECT kart/h )"
                         R"("GET /games/kart/h?q=3 HTTP/1.1" 200 - 0 0 7 - "-" "Sprout" -)"),
            "q=3");
  EXPECT_EQ(
      log.query_of("2027-01-02\t12:00:00\tLAX1\t392\t192.0.2.1\tGET\td1.example\t/h\t200\t-\tSprout\tq=4\t-\tHit"),
      "q=4");
  EXPECT_EQ(log.query_of("#Fields: date cs-uri-query time"), std::nullopt);
  EXPECT_EQ(log.query_of("2027-01-02\tq=5\t12:00:00"), "q=5");
}

TEST(AccessLog, TakesNoQueryFromWhatASenderFillsIn) {
  AccessLog log;
  EXPECT_EQ(log.query_of(R"(::1 - - [x] "GET / HTTP/1.1" 200 0 "http://a/?q=1" "] \"GET /h?q=1 HTTP/1.1")"), "");
  for (const char* line : {"", "]", "] \"", "] \"GET ", "\t", "#Fields:cs-uri-query"})
    EXPECT_EQ(log.query_of(line).value_or(""), "");
}

TEST(HealthTally, StaysSmallAndKeepsWhatIsCommonUnderAFloodOfNames) {
  HealthTally tally({"judged"});
  tally.add({.release = "judged", .result = "crash"});
  for (int i = 0; i < 5000; ++i) {
    tally.add({.release = fmt::format("made-up-{}", i), .result = "ok"});
    tally.add({.release = "1", .result = "ok", .missed = {"real", fmt::format("made-up-{}", i)}});
  }
  EXPECT_LE(tally.releases().size(), 200U);
  EXPECT_EQ(tally.releases().at("judged").crashes, 1U);
  EXPECT_LE(tally.releases().at("1").missed.size(), 1000U);
  EXPECT_EQ(tally.releases().at("1").missed.at("real"), 5000U);
}

}  // namespace
}  // namespace sprout::ops
