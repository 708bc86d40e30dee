#include "vfs/loader/loader.hpp"

namespace sprout::vfs {

LoadId Loader::load(Load load, Callback callback) {
  open_.emplace(++last_id_, Open{load.importance, std::move(callback)});
  io_.start(last_id_, std::move(load));
  return last_id_;
}

void Loader::cancel(LoadId id) {
  auto node = open_.extract(id);
  if (!node) return;
  ready_.erase({node.mapped().importance, id});
  discard(std::move(node.mapped().result));
  io_.cancel(id);
}

void Loader::reprioritize(LoadId id, Importance importance) {
  const auto found = open_.find(id);
  if (found == open_.end()) return;
  if (ready_.erase({found->second.importance, id}) > 0) ready_.insert({importance, id});
  found->second.importance = importance;
  io_.reprioritize(id, importance);
}

void Loader::discard(std::unique_ptr<Loaded> result) {
  if (result) io_.release(result->view.bytes.size());
}

void Loader::collect() {
  while (std::unique_ptr<Loaded> result = io_.take()) {
    if (const auto found = open_.find(result->id); found != open_.end()) {
      ready_.insert({found->second.importance, result->id});
      Open& open = found->second;
      std::swap(result->error && open.result ? open.failure : open.result, result);
    }
    discard(std::move(result));
  }
}

size_t Loader::drain(Clock::time_point until, uint64_t max_bytes) {
  collect();
  size_t count = 0;
  for (uint64_t bytes = 0; !ready_.empty(); ++count) {
    const auto open = open_.find(ready_.begin()->id);
    const uint64_t size = open->second.result->view.bytes.size();
    bytes += size;
    if (count > 0 && (bytes > max_bytes || Clock::now() >= until)) break;
    const std::unique_ptr<Loaded> result = std::exchange(open->second.result, std::move(open->second.failure));
    if (!open->second.result) ready_.erase(ready_.begin());
    // The callback may cancel its own load.
    const Callback callback = open->second.callback;
    if (result->last) open_.erase(open);
    callback(*result);
    io_.release(size);
  }
  return count;
}

}  // namespace sprout::vfs
