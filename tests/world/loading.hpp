#pragma once

#include <sprout/loader.h>

#include <sprout/sprout.hpp>
#include <thread>

#include "tests/support/support.hpp"

namespace sprout::test {

// A loader, and what it handed over.
class Loading {
 public:
  struct Result {
    uint64_t id;
    sprout_status status;
    uint32_t level;
    bool last;
    Bytes bytes;
  };

  explicit Loading(const sdk::Game& game) { sdk::call(sprout_loader_create, game.get(), &loader); }
  Loading(const Loading&) = delete;
  ~Loading() { sprout_loader_destroy(loader); }

  uint64_t load(sprout_load request) {
    request.user = this;
    request.on_loaded = [](void* user, sprout_loaded* loaded) {
      const auto* data = static_cast<const char*>(loaded->view.data);
      static_cast<Loading*>(user)->results.push_back(
          {loaded->id, loaded->error.status, loaded->level, loaded->last != 0, Bytes(data, data + loaded->view.size)});
    };
    uint64_t id = 0;
    sdk::call(sprout_loader_load, loader, &request, &id);
    return id;
  }

  // Drains until no load is open.
  void finish() const {
    while (sprout_loader_pending(loader) > 0) {
      if (sprout_loader_drain(loader, nullptr) == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }

  sprout_loader* loader = nullptr;
  std::vector<Result> results;
};

// An unpublished build with a loader on it.
class OnBuild : public testing::Test {
 protected:
  TempFolder folder_;
  sdk::Game game_{folder_.path().c_str()};
  Loading loading_{game_};
  sprout_error error_{};
};

}  // namespace sprout::test
