#pragma once

#include <memory>

#include "core/hash.hpp"

struct XXH3_state_s;

namespace sprout {

// Works out pack_id() a part at a time.
class PackNamer {
 public:
  PackNamer();

  void add(ByteView part);
  PackId name() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

}  // namespace sprout
