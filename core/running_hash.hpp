#pragma once

#include <memory>

#include "core/hash.hpp"

struct XXH3_state_s;

namespace sprout {

// Works out pack_id() or checksum() a part at a time.
class RunningHash {
 public:
  RunningHash();

  void add(ByteView part);
  PackId pack_id() const;
  uint64_t checksum() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace sprout
