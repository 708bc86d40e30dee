#include "vfs/api/objects.hpp"

namespace sprout::vfs {

Priority to_priority(int priority) {
  if (priority < SPROUT_HIGH || priority > SPROUT_LOW) fail(Fault::invalid, "{} is not a sprout_priority", priority);
  return static_cast<Priority>(priority);
}

Range to_range(uint64_t offset, uint64_t size) { return {offset, offset + std::min(size, kWholeFile.end - offset)}; }

sprout_view to_view(View view) {
  auto* held = new View(std::move(view));
  return {held->bytes.data(), held->bytes.size(), held};
}

Arrival Events::arrival(uint64_t cookie) {
  if (cookie == 0) return [](const Error*) {};
  return [this, cookie](const Error* failure) { add(cookie, "", failure); };
}

PathArrival Events::path_arrival(uint64_t cookie) {
  if (cookie == 0) fail(Fault::invalid, "the path comes in an event, so the cookie may not be 0");
  return [this, cookie](const std::string& path, const Error* failure) { add(cookie, path, failure); };
}

void Events::add(uint64_t cookie, const std::string& path, const Error* failure) {
  {
    const std::lock_guard lock(mutex_);
    const char* kept = path.empty() ? nullptr : paths_.insert(path).first->c_str();
    sprout_event& event = queue_.emplace_back(sprout_event{cookie, kept, {}});
    if (failure != nullptr) report(*failure, &event.error);
  }
  added_.notify_one();
  const std::lock_guard lock(notify_mutex_);
  if (const std::function<void()> notify = notify_) notify();
}

bool Events::next(int32_t timeout_ms, sprout_event& event) {
  std::unique_lock lock(mutex_);
  const auto ready = [&] { return !queue_.empty(); };
  if (timeout_ms < 0) added_.wait(lock, ready);
  if (timeout_ms > 0) added_.wait_for(lock, std::chrono::milliseconds(timeout_ms), ready);
  if (!ready()) return false;
  event = queue_.front();
  queue_.pop_front();
  return true;
}

void Events::set_notify(std::function<void()> notify) {
  const std::lock_guard lock(notify_mutex_);
  notify_ = std::move(notify);
}

}  // namespace sprout::vfs
