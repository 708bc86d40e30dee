#pragma once

#include <unistd.h>

#include <thread>

#include "core/files.hpp"
#include "core/os/process.hpp"
#include "tests/support/support.hpp"
#include "tests/vfs/fake_content.hpp"
#include "vfs/mount/mount.hpp"

namespace sprout::test {

// A real FUSE mount of a FakeContent.
class Mounted : public testing::Test {
 protected:
  using State = FakeContent::State;

  void SetUp() override {
    if (::access("/dev/fuse", R_OK | W_OK) != 0) GTEST_SKIP() << "FUSE is not available";
    folder_.write("build/data/plain", "plain");
    use_lookup(Lookup::exact);
    options_.tell = [this](const std::string& text) { content_->with([&](State&) { told_.push_back(text); }); };
  }

  void use_lookup(Lookup lookup) { content_.emplace(folder_ / "build", lookup); }

  // Starts a new run.
  void mount() {
    mount_.reset();
    mount_.emplace(*content_, options_);
  }

  void add(const std::string& path, const std::vector<FakeContent::Level>& levels) {
    folder_.write(join("build", path), "");
    content_->with([&](State& state) { state.levels[path] = levels; });
  }

  void arrive(const std::string& path, size_t level = 0) {
    content_->with([&](State& state) { state.levels.at(path).at(level).here = true; });
  }

  bool await_blocked(size_t count = 1) const {
    return content_->await([&](State& state) { return state.blocked.size() >= count; });
  }

  State state() const {
    return content_->with([](State& state) { return state; });
  }

  std::string at(std::string_view path) const { return join(options_.mountpoint, path); }
  os::Command shell(const std::string& script) const { return {{"/bin/sh", "-ec", script}, {}, at("")}; }
  int run(const std::string& script) const { return os::Process(shell(script)).wait().code; }

  template <class Condition>
  static bool eventually(const Condition& condition, std::chrono::milliseconds pause = std::chrono::milliseconds(10)) {
    const auto deadline = Clock::now() + std::chrono::seconds(30);
    while (Clock::now() < deadline) {
      if (condition()) return true;
      std::this_thread::sleep_for(pause);
    }
    return false;
  }

  TempFolder folder_;
  std::optional<FakeContent> content_;
  std::vector<std::string> told_;
  vfs::MountOptions options_{folder_ / "game files", folder_ / "player", folder_ / "state"};
  std::optional<vfs::Mount> mount_;
};

}  // namespace sprout::test
