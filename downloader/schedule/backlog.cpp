#include "downloader/schedule/backlog.hpp"

#include <algorithm>

namespace sprout::downloader {

Backlog::Backlog(std::vector<Queued> queue) : queue_(std::move(queue)) {
  for (size_t place = 0; place < queue_.size(); ++place) places_.emplace(queue_[place].piece, place);
}

void Backlog::add(std::vector<Location> pieces, Rank rank) {
  std::ranges::sort(pieces);
  pieces.erase(std::unique(pieces.begin(), pieces.end()), pieces.end());
  // The newest of a rank goes first.
  const auto outranking = static_cast<size_t>(
      std::ranges::partition_point(queue_, [&](const Queued& queued) { return queued.rank < rank; }) - queue_.begin());
  for (const Location& piece : pieces) {
    const auto found = places_.find(piece);
    const bool queued = found != places_.end();
    own_ += queued ? std::exchange(queue_[found->second].left, 0) : piece.wire_size;
    last_turn_ = std::max(last_turn_, queued && queue_[found->second].rank <= rank ? found->second : outranking);
  }
}

uint64_t Backlog::ahead() const {
  uint64_t bytes = 0;
  for (size_t place = 0; place < last_turn_; ++place) bytes += queue_[place].left;
  return bytes;
}

}  // namespace sprout::downloader
