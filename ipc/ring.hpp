#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "core/bytes.hpp"

namespace sprout::ipc {

// A lock-free byte stream from one producer to one consumer. It lies in shared memory, starts as zeros, and has the
// same layout in 32-bit and 64-bit processes. Whatever the other side writes there, neither end leaves the buffer.
struct Ring {
  static constexpr uint32_t kCapacity = 1 << 16;

  // Writes as much as fits and returns the count.
  size_t write(ByteView bytes);
  // Appends all that is waiting. Returns true if the producer is waiting for the room that this made.
  bool read(Bytes& out);

  alignas(64) std::atomic<uint32_t> written;
  std::atomic<uint32_t> wants_room;
  alignas(64) std::atomic<uint32_t> consumed;
  alignas(64) std::array<char, kCapacity> buffer;
};

}  // namespace sprout::ipc
