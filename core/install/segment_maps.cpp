#include "core/install/segment_maps.hpp"

#include "core/os/file.hpp"

namespace sprout {
namespace {

constexpr int kNumberShift = 32;

}  // namespace

SegmentMaps::Pin& SegmentMaps::Pin::operator=(Pin&& other) noexcept {
  std::swap(slot_, other.slot_);
  std::swap(own_, other.own_);
  return *this;
}

SegmentMaps::Pin::~Pin() {
  if (slot_ != nullptr) slot_->state.fetch_sub(1, std::memory_order_release);
}

ByteView SegmentMaps::Pin::bytes() const {
  const std::optional<os::Mapping>& mapping = slot_ != nullptr ? slot_->mapping : own_;
  return mapping ? mapping->view() : ByteView();
}

SegmentMaps::SegmentMaps(std::string store, size_t count) : store_(std::move(store)), slots_(count) {}

SegmentMaps::Pin SegmentMaps::pin(uint32_t segment) {
  Slot& slot = slots_[segment & (slots_.size() - 1)];
  for (uint64_t state = slot.state.load(std::memory_order_relaxed); state != 0 && state >> kNumberShift == segment;) {
    if (slot.state.compare_exchange_weak(state, state + 1, std::memory_order_acquire)) {
      Pin pin;
      pin.slot_ = &slot;
      return pin;
    }
  }
  return remap(segment);
}

// Empties the slot unless it is pinned. The mutex is held.
bool SegmentMaps::claim(Slot& slot) {
  uint64_t unpinned = slot.state.load() >> kNumberShift << kNumberShift;
  if (!slot.state.compare_exchange_strong(unpinned, 0)) return false;
  slot.mapping.reset();
  return true;
}

SegmentMaps::Pin SegmentMaps::remap(uint32_t segment) {
  Pin pin;
  const auto file = os::File::open_if_exists(segment_path(store_, segment));
  const uint64_t size = file ? file->info().size : 0;
  if (size == 0 || segment == 0) return pin;
  pin.own_.emplace(file->native(), size, os::Access::read);
  Slot& slot = slots_[segment & (slots_.size() - 1)];
  const std::lock_guard lock(mutex_);
  if (claim(slot)) {
    slot.mapping = std::exchange(pin.own_, std::nullopt);
    slot.state.store(uint64_t{segment} << kNumberShift | 1, std::memory_order_release);
    pin.slot_ = &slot;
  }
  return pin;
}

void SegmentMaps::release() {
  const std::lock_guard lock(mutex_);
  for (Slot& slot : slots_) claim(slot);
}

}  // namespace sprout
