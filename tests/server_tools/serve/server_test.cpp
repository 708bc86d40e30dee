#include "server_tools/serve/server.hpp"

#include <gtest/gtest.h>
#include <httplib.h>
#include <rapidcheck/gtest.h>

#include <thread>

#include "core/files.hpp"
#include "core/os/file.hpp"
#include "server_tools/serve/line.hpp"
#include "server_tools/serve/reply.hpp"
#include "tests/support/support.hpp"

namespace sprout::ops {
namespace {

using namespace std::chrono_literals;
using test::fails;

class Serve : public testing::Test {
 protected:
  Serve() { client_->set_keep_alive(true); }
  ~Serve() override { finish(); }

  httplib::Response get(const std::string& path, const std::string& range = "") {
    const auto reply = client_->Get(path, range.empty() ? httplib::Headers{} : httplib::Headers{{"Range", range}});
    return reply ? *reply : httplib::Response{};
  }

  void finish() {
    if (!thread_.joinable()) return;
    get("/");  // a server that is not yet running would miss the stop
    client_.reset();
    server_.stop();
    thread_.join();
  }

  test::TempFolder folder_;
  Bytes pack_ = test::noise(600'000, 1);
  std::string pack_path_ = folder_.write("repo/packs/a.bin", pack_);
  Server server_{{.repo = folder_ / "repo", .log = folder_ / "log"}};
  std::thread thread_{[this] { server_.run(); }};
  std::optional<httplib::Client> client_{server_.url()};
};

TEST_F(Serve, SendsWholeFilesWithTheirCacheHeaders) {
  folder_.write("repo/channels/live", "");
  const auto pack = get("/packs/a.bin?retry=1");
  EXPECT_TRUE(pack.body == pack_);
  EXPECT_THAT(pack.get_header_value("Cache-Control"), testing::HasSubstr("immutable, no-transform"));
  EXPECT_EQ(get("/channels/live").status, 200);
  EXPECT_THAT(get("/channels/live").get_header_value("Cache-Control"), testing::HasSubstr("max-age=10,"));
  EXPECT_EQ(get("/packs/b.bin").get_header_value("Cache-Control"), "no-store");
  EXPECT_EQ(client_->Head("/packs/a.bin")->get_header_value("Content-Length"), "600000");
}

TEST_F(Serve, ClampsARangeToTheFile) {
  for (const char* range : {"bytes=599990-599999", "bytes=599990-9999999999", "bytes=599990-", "bytes=-10"}) {
    const auto reply = get("/packs/a.bin", range);
    EXPECT_EQ(reply.status, 206);
    EXPECT_EQ(reply.get_header_value("Content-Range"), "bytes 599990-599999/600000");
    EXPECT_EQ(reply.body, pack_.substr(599'990));
  }
  EXPECT_EQ(get("/packs/a.bin", "bytes=600000-").status, 416);
  EXPECT_EQ(get("/packs/a.bin", "bytes=600000-").get_header_value("Content-Range"), "bytes */600000");
  EXPECT_EQ(get("/packs/a.bin", "bytes=0-1,5-6").status, 200);
}

TEST_F(Serve, GivesNothingHiddenOrOutside) {
  folder_.write("secret", "x");
  folder_.write("repo/.lock", "x");
  folder_.write("repo/.git/config", "x");
  os::make_link(folder_ / "repo/out", "../secret");
  os::make_link(folder_ / "repo/in", ".lock");
  for (const char* path : {"/", "/packs", "/../secret", "/%2e%2e/secret", "/packs/..%2f..%2fsecret", "/..%5csecret",
                           "/.lock", "/.git/config", "/out", "/in", "/packs/a.bin%00", "/packs/a.bin/b"}) {
    EXPECT_EQ(get(path).status, 404) << path;
  }
  EXPECT_EQ(client_->Delete("/packs/a.bin")->status, 405);
}

TEST_F(Serve, LogsOneLineForEachRequest) {
  get("/packs/a.bin", "bytes=5-14");
  get("/a%0Ab");
  finish();
  EXPECT_THAT(read_file(folder_ / "log"),
              testing::StartsWith(R"({"bytes":10,"method":"GET","path":"/packs/a.bin","range":"bytes=5-14","status":206}
{"bytes":0,"method":"GET","path":"/a\nb","range":"","status":404}
)"));
}

TEST_F(Serve, RefusesATakenPortAndAMissingRepo) {
  const int port = std::stoi(server_.url().substr(server_.url().rfind(':') + 1));
  const auto start = [&](const char* repo) { const Server second({.repo = folder_ / repo, .port = port}); };
  EXPECT_THAT([&] { start("repo"); }, fails(Fault::network, "--port 0"));
  EXPECT_THAT([&] { start("gone"); }, fails(Fault::not_found, "is not a folder"));
}

RC_GTEST_PROP(SelectRange, NeverLeavesTheFile, (uint8_t size)) {
  const auto range = select_range(*rc::gen::inRange(-1, 300), *rc::gen::inRange(-1, 300), size);
  RC_ASSERT(!range || (range->begin < range->end && range->end <= size));
}

TEST(Line, ConnectionsTakeTurnsAtTheRate) {
  Line line(100'000);
  const Clock::time_point start(1h);
  std::array<Clock::time_point, 2> now = {start, start};
  for (size_t sent = 0; sent < 100'000; sent += line.slice()) {
    for (auto& woke : now) woke = line.book(line.slice(), woke) + 1ms;
  }
  for (const auto& end : now) EXPECT_NEAR(Seconds(end - start).count(), 2.0, 0.01);
}

TEST(Line, IdleTimeIsNotSavedUp) {
  Line line(1000);
  line.book(1, Clock::time_point(1h));
  EXPECT_NEAR(Seconds(line.book(1000, Clock::time_point(2h)) - Clock::time_point(2h)).count(), 1.0, 0.01);
}

}  // namespace
}  // namespace sprout::ops
