#include "core/install/use_log.hpp"

#include <chrono>

#include "core/clock.hpp"

namespace sprout {
namespace {

constexpr uint64_t kSlots = 1 << 15;

uint32_t slot_of(const Entry& entry) { return static_cast<uint32_t>(checksum(entry.key) % kSlots); }
uint64_t offset_of(const Entry& entry) { return slot_of(entry) * sizeof(int64_t); }

}  // namespace

const os::File& UseLog::file() {
  const std::lock_guard lock(mutex_);
  if (!file_) file_.emplace(path_, os::Open::edit_or_create);
  return *file_;
}

int64_t UseLog::now() { return unix_time_in<std::chrono::nanoseconds>(); }

void UseLog::note(const Entry& entry, int64_t time) {
  try {
    file().write_at(offset_of(entry), BinaryWriter().fixed(time).view());
  } catch (const Error&) {  // a full or read-only disk must not fail the read
  }
}

int64_t UseLog::last_use(const Entry& entry) {
  int64_t time = 0;
  file().read_at(offset_of(entry), {reinterpret_cast<char*>(&time), sizeof time});
  return time;
}

std::shared_ptr<void> UseLog::hold(const Entry& entry) try {
  const os::File& log = file();
  const uint32_t slot = slot_of(entry);
  const std::lock_guard lock(mutex_);
  if (!holds_.contains(slot)) log.share_slot(slot);
  ++holds_[slot];
  return {this, [&log, slot](UseLog* self) {
            const std::lock_guard releasing(self->mutex_);
            if (--self->holds_[slot] > 0) return;
            self->holds_.erase(slot);
            log.release_slot(slot);
          }};
} catch (const Error&) {  // on a read-only disk nothing is evicted either
  return {};
}

bool UseLog::is_held(const Entry& entry) { return last_use(entry) != 0 && file().is_slot_shared(slot_of(entry)); }

}  // namespace sprout
