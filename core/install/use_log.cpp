#include "core/install/use_log.hpp"

#include <chrono>

#include "core/clock.hpp"

namespace sprout {
namespace {

constexpr uint64_t kSlots = 1 << 15;

uint64_t offset_of(const Entry& entry) { return checksum(entry.key) % kSlots * sizeof(int64_t); }

}  // namespace

const os::File& UseLog::file() {
  const std::lock_guard lock(mutex_);
  if (!file_) file_.emplace(path_, os::Open::edit_or_create);
  return *file_;
}

void UseLog::note(const Entry& entry) {
  const int64_t now = unix_time_in<std::chrono::nanoseconds>();
  try {
    file().write_at(offset_of(entry), BinaryWriter().fixed(now).view());
  } catch (const Error&) {  // a full or read-only disk must not fail the read
  }
}

int64_t UseLog::last_use(const Entry& entry) {
  int64_t time = 0;
  file().read_at(offset_of(entry), {reinterpret_cast<char*>(&time), sizeof time});
  return time;
}

}  // namespace sprout
