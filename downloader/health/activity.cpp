#include "downloader/health/activity.hpp"

#include <algorithm>

namespace sprout::downloader {
namespace {

constexpr size_t kItemsShown = 30;

}  // namespace

std::shared_ptr<void> Activity::begin(Item item) {
  const std::lock_guard lock(mutex_);
  return {this, [this, open = open_.insert(open_.end(), std::move(item))](void*) { end(open); }};
}

std::shared_ptr<void> Activity::begin(const ipc::Request& request) {
  const bool page = request.kind == ipc::Request::Kind::page;
  return begin(Item{page ? "(the list of files)" : request.text, request.level, request.urgency, request.priority});
}

void Activity::end(std::list<Item>::iterator item) {
  const std::lock_guard lock(mutex_);
  if (item->urgency == ipc::Urgency::blocked) {
    item->waited = Clock::now() - item->since;
    ++ended_.misses;
    ended_.waited += item->waited;
    ended_.longest = std::max(ended_.longest, item->waited);
    ended_.last_misses.push_front(std::move(*item));
    if (ended_.last_misses.size() > kItemsShown) ended_.last_misses.pop_back();
  }
  open_.erase(item);
}

Activity::Summary Activity::summary() const {
  const std::lock_guard lock(mutex_);
  Summary summary = ended_;
  summary.open = open_.size();
  summary.first.resize(std::min(open_.size(), kItemsShown));
  std::partial_sort_copy(open_.begin(), open_.end(), summary.first.begin(), summary.first.end(),
                         [](const Item& a, const Item& b) {
                           return std::tie(a.urgency, a.priority, b.since) < std::tie(b.urgency, b.priority, a.since);
                         });
  for (Item& item : summary.first) item.waited = Clock::now() - item.since;
  return summary;
}

}  // namespace sprout::downloader
