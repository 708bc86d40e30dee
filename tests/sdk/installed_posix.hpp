#pragma once

#include <sprout/sprout.hpp>
#include <thread>

#include "core/files.hpp"
#include "core/os/file.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"
#include "tests/support/support.hpp"

// A game installed by the real publisher, server and launcher.
namespace sprout::test {

using namespace std::chrono_literals;

inline constexpr const char* kConfig = R"(
boot_budget = "6MB"
[[rule]]
match = "menu"
priority = "boot"
[[rule]]
match = "art/*"
stand_in = { file = "lod/{stem}" }
[[rule]]
match = "lod"
exclude = true
[[rule]]
match = "news"
stand_in = "previous"
[[rule]]
match = "level/*"
tags = ["level"]
)";

inline auto fails_with(sprout_status status) {
  return testing::Throws<sdk::Failure>(testing::Property(&sdk::Failure::status, status));
}

class Sdk : public testing::Test {
 protected:
  static os::Command command(const std::string& program, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"/bin/sh", "-c", R"(exec "$0" "$@" >"$OUT" 2>&1)", join(SPROUT_BIN, program)});
    return {.arguments = std::move(arguments)};
  }

  void run(const std::string& program, std::vector<std::string> arguments) {
    os::Command line = command(program, std::move(arguments));
    line.environment["OUT"] = folder_ / "output";
    ASSERT_EQ(os::Process(line).wait().code, 0) << read_file(folder_ / "output");
  }

  void publish(const std::string& version, std::vector<std::string> options = {}) {
    for (const auto& [path, bytes] : files_) folder_.write(join("build", path), bytes);
    options.insert(options.begin(), {"publish", folder_ / "build", "--repo", folder_ / "repo", "--version", version,
                                     "--key", folder_ / "key"});
    run("sprout-ops", options);
  }

  void install(const std::string& rate = "1GB/s", const std::string& rules = "") {
    run("sprout-ops", {"keygen", folder_ / "key"});
    folder_.write("build/sprout.toml", kConfig + rules);
    folder_.write("build/lod/hero", "blurry");
    publish("1");
    os::Command serve = command(
        "sprout-ops", {"serve", folder_ / "repo", "--port", "0", "--rate", rate, "--log", folder_ / "requests"});
    serve.environment["OUT"] = folder_.write("url", "");
    server_.emplace(serve);
    std::string url;
    while ((url = read_file(folder_ / "url")).find('\n') == std::string::npos) std::this_thread::sleep_for(5ms);
    url = url.substr(url.find("http"));
    run("sprout",
        {"install", url.substr(0, url.find_first_of(" \n")), folder_ / "game", "--trust", folder_ / "key.pub"});
    attach();
  }

  ptrdiff_t requests() const { return std::ranges::count(read_file(folder_ / "requests"), '\n'); }

  void attach() { game_.emplace((folder_ / "game").c_str()); }

  std::map<std::string, Bytes> files_ = {{"menu", test::noise(1000, 1)},
                                         {"news", "old news"},
                                         {"art/hero", test::noise(50'000, 2)},
                                         {"level/map", test::noise(3'000'000, 3)},
                                         {"level/script", Bytes(200'000, 'a') + test::noise(100, 4)}};
  test::TempFolder folder_;
  std::optional<os::Process> server_;
  std::optional<sdk::Game> game_;
};

}  // namespace sprout::test
