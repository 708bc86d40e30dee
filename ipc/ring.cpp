#include "ipc/ring.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace sprout::ipc {
namespace {

static_assert(std::atomic<uint32_t>::is_always_lock_free && sizeof(Ring) == 128 + Ring::kCapacity);

uint32_t waiting(uint32_t written, uint32_t consumed) {
  if (written - consumed > Ring::kCapacity) fail(Fault::corrupt, "the memory shared with sproutd was overwritten");
  return written - consumed;
}

}  // namespace

size_t Ring::write(ByteView bytes) {
  const uint32_t position = written.load(std::memory_order_relaxed);
  // The flag goes up before the room is measured again, so the consumer either sees it or has already made room.
  if (bytes.size() > kCapacity - waiting(position, consumed)) wants_room = 1;
  const size_t count = std::min<size_t>(bytes.size(), kCapacity - waiting(position, consumed));
  const size_t start = position % kCapacity;
  const size_t first = bytes.copy(buffer.data() + start, std::min(count, kCapacity - start));
  bytes.copy(buffer.data(), count - first, first);
  written.store(position + static_cast<uint32_t>(count), std::memory_order_release);
  return count;
}

bool Ring::read(Bytes& out) {
  const uint32_t position = consumed.load(std::memory_order_relaxed);
  const uint32_t count = waiting(written.load(std::memory_order_acquire), position);
  if (count == 0) return false;
  const uint32_t start = position % kCapacity;
  const uint32_t first = std::min(count, kCapacity - start);
  out.append(buffer.data() + start, first).append(buffer.data(), count - first);
  consumed = position + count;
  return wants_room.exchange(0) != 0;
}

}  // namespace sprout::ipc
