#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

#include "core/path.hpp"
#include "vfs/content.hpp"

namespace sprout::test {

// A build folder made to look like an install whose downloads the test controls.
class FakeContent final : public vfs::Content {
 public:
  struct Level {
    Bytes bytes;
    bool here = true;
    bool paddable = false;
  };

  struct Asked {
    std::string path;
    size_t level = 0;
    Range range;
  };

  struct State {
    std::map<std::string, std::vector<Level>> levels;  // other files are the build's own
    std::map<std::string, std::string> groups;         // by member
    std::set<std::string> tied;
    std::set<std::string> used;  // opened, and not just peeked at
    bool offline = false;
    bool complete = false;  // as the install's progress tells it
    std::vector<Asked> blocked;
    std::vector<Asked> prefetched;
    std::vector<Asked> read;
    size_t failures = 0;
  };

  explicit FakeContent(const std::string& build, Lookup lookup) : build_(vfs::open_build(build, lookup)) {}

  template <class Use>
  auto with(const Use& use) const {
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
    return use(state_);
  }

  template <class Condition>
  bool await(const Condition& condition) const {
    std::unique_lock lock(mutex_);
    return changed_.wait_for(lock, std::chrono::seconds(30), [&] { return condition(state_); });
  }

  std::optional<vfs::Stat> lookup(std::string_view path, const vfs::Wait& wait) const override {
    auto stat = build_->lookup(path, wait);
    const std::scoped_lock lock(mutex_);
    const auto found = state_.levels.find(std::string(path));
    if (!stat || found == state_.levels.end()) return stat;
    if (state_.groups.contains(found->first)) stat->group = state_.groups.at(found->first);
    stat->tied = state_.tied.contains(found->first);
    stat->level_count = found->second.size();
    for (size_t level = 0; level < stat->level_count; ++level) {
      stat->sizes[level] = found->second[level].bytes.size();
      stat->paddable[level] = found->second[level].paddable;
    }
    return stat;
  }

  std::unique_ptr<vfs::File> open(std::string_view path, const vfs::Wait& wait) const override {
    with([&](State& state) { state.used.emplace(path); });
    return peek(path, wait);
  }

  std::unique_ptr<vfs::File> peek(std::string_view path, const vfs::Wait& wait) const override {
    if (!with([&](State& state) { return state.levels.contains(std::string(path)); })) return build_->open(path, wait);
    return std::make_unique<LateFile>(*this, std::string(path));
  }

  std::optional<vfs::Stat> stat(std::string_view path, const vfs::Wait& wait) const override {
    return lookup(path, wait);
  }
  std::vector<vfs::Listed> list(std::string_view folder, const vfs::Wait& wait) const override {
    return build_->list(folder, wait);
  }
  void prefetch(std::string_view, std::string_view, Priority, vfs::Arrival) const override {}
  void fetch_path(std::string_view, std::string_view, Priority, vfs::PathArrival) const override {}
  void count(const std::vector<vfs::Need>&, Priority, vfs::Counted) const override {}
  vfs::Transfers transfers() const override {
    return {.install_size = 1, .install_present = with([](State& state) { return state.complete ? 1U : 0U; })};
  }
  vfs::ReleaseInfo release() const override { return {}; }
  Lookup lookup_style() const override { return build_->lookup_style(); }

 private:
  class LateFile final : public vfs::File {
   public:
    LateFile(const FakeContent& owner, std::string path)
        : owner_(owner), path_(std::move(path)), stat_(owner.lookup(path_, {}).value()) {}

    const vfs::Stat& stat() const override { return stat_; }
    std::string path() const override { return path_; }
    void require(size_t level, const vfs::Wait& wait) const override { view(level, kWholeFile, wait); }

    size_t read(size_t level, uint64_t offset, std::span<char> out, const vfs::Wait& wait) const override {
      const vfs::View found = view(level, {offset, offset + out.size()}, wait);
      return owner_.with([&](State& state) {
        state.read.push_back({path_, level, {offset, offset + found.bytes.size()}});
        return found.bytes.copy(out.data(), out.size());
      });
    }

    vfs::View view(size_t level, Range range, const vfs::Wait& wait) const override {
      State& state = owner_.state_;
      std::unique_lock lock(owner_.mutex_);
      const Level& wanted = state.levels.at(path_).at(level);
      if (!wanted.here) {
        if (!wait.allowed()) fail(Fault::absent, "not here");
        state.blocked.push_back({path_, level, range});
        state.failures += state.offline ? 1 : 0;
        owner_.changed_.notify_all();
        if (!owner_.changed_.wait(lock, wait.cancel, [&] { return wanted.here || state.offline; })) {
          fail(Fault::cancelled, "cancelled");
        }
        if (!wanted.here) fail(Fault::network, "the server is down");
      }
      return {ByteView(wanted.bytes).substr(range.begin, range.size())};
    }

    uint64_t resident(size_t level) const override {
      return owner_.with([&](State& state) { return state.levels.at(path_).at(level).here ? stat_.sizes[level] : 0; });
    }

    vfs::Withdraw prefetch(size_t level, Range range, vfs::Importance, vfs::Arrival) const override {
      owner_.with([&](State& state) { state.prefetched.push_back({path_, level, range}); });
      return {};
    }

   private:
    const FakeContent& owner_;
    std::string path_;
    vfs::Stat stat_;
  };

  std::unique_ptr<vfs::Content> build_;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  mutable State state_;
};

}  // namespace sprout::test
