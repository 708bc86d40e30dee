#include "core/config/config.hpp"
#include "core/config/server_list.hpp"
#include "core/printable.hpp"
#include "tests/support/support.hpp"

namespace sprout {
namespace {

using test::fails;
using testing::ElementsAre;
using Mistakes = std::vector<std::pair<std::string, std::string>>;  // the text, and its error

Launches launches(std::string_view text) {
  const test::TempFolder build;
  build.write(kConfigName, text);
  return load_config(build.path()).launch;
}

std::vector<GameServer> servers(std::string_view text) {
  const test::TempFolder folder;
  return load_server_list(folder.write("servers.toml", text));
}

TEST(ChainSettings, DifferByPlatform) {
  Launches found = launches(R"([launch]
prerequisites = [{ command = "setup" }]
linux.command = "game"
[launch.windows]
command = "game.exe"
prerequisites = [{ command = ['redist\vc.exe', "/q"], ok_codes = [0, 0x80070666] }]
[login]
command = ["login", "--live"]
windows.command = "login.exe")");
  EXPECT_THAT(found["linux"].prerequisites, ElementsAre(Prerequisite{{"setup"}, {0}}));
  EXPECT_THAT(found["windows"].prerequisites, ElementsAre(Prerequisite{{"redist/vc.exe", "/q"}, {0, -2147023258}}));
  EXPECT_THAT(found["linux"].login, ElementsAre("login", "--live"));
  EXPECT_THAT(found["windows"].login, ElementsAre("login.exe"));
}

TEST(ChainSettings, MistakesGiveTheLine) {
  for (const auto& mistake : Mistakes{{"prerequisites = ['setup']", ":3: each prerequisite is a table"},
                                      {"prerequisites = [{ ok_codes = 0 }]", ":3: this prerequisite has no command"},
                                      {"prerequisites = [{ command = 'a', ok_codes = [] }]", ":3: 'ok_codes' is empty"},
                                      {"[login]", ":3: [login] has no command"},
                                      {"[login]\ncommand = '../x'", ":4: '../x' is no program"},
                                      {"[login.windows]\ncommand = 'x'", ":3: [login.windows] is never used"}}) {
    EXPECT_THAT([&] { launches("[launch.linux]\ncommand = 'game'\n" + mistake.first); },
                fails(Fault::invalid, mistake.second));
  }
  EXPECT_THAT([] { launches("login.command = 'x'"); }, fails(Fault::invalid, "needs a game to start"));
}

TEST(ServerList, HasDefaultsAndTakesIPv6) {
  const GameServer server = servers("[[server]]\nid = 1\naddress = '[::1]:80'").at(0);
  EXPECT_EQ(server, (GameServer{"1", "1", "::1", 80, ServerStatus::open, {"*"}}));
  EXPECT_EQ(server.address(), "[::1]:80");
  EXPECT_TRUE(servers("server = []").empty());
  EXPECT_THAT([] { servers(""); }, fails(Fault::invalid, "has no [[server]]"));
}

TEST(ServerList, MistakesGiveTheLine) {
  for (const auto& mistake :
       Mistakes{{"", ":1: this [[server]] has no 'address'"},
                {"address = 'host'", ":3: 'host' must end in a port"},
                {"address = 'host:65536'", ":3: 'host:65536' must end in a port"},
                {"address = 'tcp://host:1'", "must be a host and a port alone"},
                {"address = '::1:80'", "must be a host and a port alone"},
                {"port = 1", ":3: unknown key 'port'"},
                {"address = 'h:1'\nstatus = 'up'", ":4: 'status' cannot be"},
                {"address = 'h:1'\nreleases = '1, 2'", ":4: '1, 2' is no version"},
                {"address = 'h:1'\nreleases = [1.10]", ":4: 'releases' must be text"},
                {"address = 'h:1'\nname = \"\\u009b\"", ":4: 'name' holds a control"},
                {"address = 'h:1'\n[[server]]\nid = 'EU'\naddress = 'h:2'", ":5: another server"}}) {
    EXPECT_THAT([&] { servers("[[server]]\nid = 'eu'\n" + mistake.first); }, fails(Fault::invalid, mistake.second));
  }
}

TEST(Printable, KeepsTextAndDisarmsTheRest) {
  EXPECT_EQ(printable("欧洲 é\x1b[0m\n\x7f\xc2\x9b\xe2\x80\xa8\xff."), "欧洲 é?[0m?????.");
}

}  // namespace
}  // namespace sprout
