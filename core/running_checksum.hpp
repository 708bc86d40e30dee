#pragma once

#include <xxhash.h>

#include <memory>
#include <new>

#include "core/bytes.hpp"

namespace sprout {

// checksum() of bytes that come a part at a time.
class RunningChecksum {
 public:
  RunningChecksum() {
    if (!state_) throw std::bad_alloc();
    XXH3_64bits_reset(state_.get());
  }

  void add(ByteView bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }
  uint64_t value() const { return XXH3_64bits_digest(state_.get()); }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), &XXH3_freeState};
};

}  // namespace sprout
