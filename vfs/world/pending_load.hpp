#pragma once

#include <cstdlib>

#include "vfs/api/edge.hpp"

namespace sprout::world {

// How long a load that failed is left alone, in seconds.
inline constexpr double kRetryPause = 2;

// At most one open load, which is cancelled when its owner goes.
class PendingLoad {
 public:
  explicit PendingLoad(sprout_loader* loader) : loader_(loader) {}
  PendingLoad(const PendingLoad&) = delete;
  ~PendingLoad() { cancel(); }

  bool is_open() const { return id_ != 0; }

  // Calls owner.on_loaded() with each result.
  template <class Owner>
  void start(sprout_load load, Owner& owner) {
    cancel();
    owner_ = &owner;
    load.user = this;
    load.on_loaded = [](void* user, sprout_loaded* loaded) {
      auto& self = *static_cast<PendingLoad*>(user);
      if (loaded->last != 0) self.id_ = 0;
      static_cast<Owner*>(self.owner_)->on_loaded(*loaded);
    };
    sprout_error error{};
    sprout_loader_load(loader_, &load, &id_, &error);
    vfs::throw_if_failed(error);
    type_ = load.type;
    precedence_ = load.precedence;
  }

  void cancel() {
    if (is_open()) sprout_loader_cancel(loader_, std::exchange(id_, 0));
  }

  // Small changes, which come with each step that the player takes, are not worth a message.
  void set_precedence(int16_t precedence) {
    constexpr int kNoticeable = 50;
    if (!is_open() || std::abs(precedence - precedence_) < kNoticeable) return;
    sprout_loader_reprioritize(loader_, id_, type_, precedence_ = precedence);
  }

 private:
  sprout_loader* loader_;
  void* owner_ = nullptr;
  uint64_t id_ = 0;
  uint32_t type_ = 0;
  int16_t precedence_ = 0;
};

// A failure that another attempt would repeat.
inline bool is_lasting(sprout_status status) { return status == SPROUT_NOT_FOUND || status == SPROUT_INVALID; }

}  // namespace sprout::world
