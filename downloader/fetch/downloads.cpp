#include "downloader/fetch/downloads.hpp"

#include "core/log/log.hpp"

namespace sprout::downloader {
namespace {

constexpr size_t kMaxPartials = 32;
constexpr size_t kBatchSize = 200'000;
constexpr size_t kBulkBatchSize = 400'000;  // enough chunks to hash side by side
// A connection that brought this much before it was cut, or before it stalled, is not counted as a failure.
constexpr uint64_t kProgressBeforeCut = 1000;
constexpr uint64_t kProgressBeforeStall = 16'000;
// Nobody watches a command's long download, so it outlasts a change of Wi-Fi or the restart of a server.
constexpr uint64_t kLongDownload = 4'000'000;
constexpr std::chrono::seconds kLongestOutage{30};

}  // namespace

Downloads::Downloads(std::unique_ptr<Source> source, std::function<void()> changed)
    : source_(std::move(source)),
      changed_(std::move(changed)),
      backoff_(std::random_device{}()),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Downloads::~Downloads() = default;

WantId Downloads::want(Want want) {
  std::unique_lock lock(mutex_);
  const WantId id = ++last_want_;
  const size_t count = want.pieces.size();
  scheduler_.want(id, want.rank, std::exchange(want.pieces, {}), Clock::now());
  open_[id] = std::make_shared<Open>(Open{std::move(want), count});
  lock.unlock();
  source_->wake();
  return id;
}

void Downloads::cancel(WantId id) {
  std::unique_lock lock(mutex_);
  const auto node = open_.extract(id);
  scheduler_.cancel(id);
  lock.unlock();
  source_->wake();
}

Downloads::Figures Downloads::figures() const {
  const std::lock_guard lock(mutex_);
  return {scheduler_.queued_bytes(), figures_.downloaded, scheduler_.rate(), figures_.offline};
}

std::vector<Queued> Downloads::queue(Rank worst) const {
  const std::lock_guard lock(mutex_);
  return scheduler_.queue(worst);
}

void Downloads::run(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { source_->wake(); });
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    Decisions decisions = scheduler_.decide(Clock::now());
    lock.unlock();
    for (const TransferId id : decisions.abort) {
      source_->abort(id);
      stop_running(id);
    }
    for (Transfer& transfer : decisions.start) start(std::move(transfer));
    changed_();
    // A batch of bulk grows for as long as more is there at once.
    const size_t before = batch_.size;
    source_->poll(batch_.pieces.empty() ? decisions.wake : Clock::now());
    if (batch_.size == before || turn_of(batch_) != WorkQueue::Turn::bulk) hand_over(std::exchange(batch_, {}), false);
  }
}

void Downloads::start(Transfer transfer) {
  Source::Request request{.id = transfer.id,
                          .pack = transfer.pieces.front().pack,
                          .lane = transfer.urgent ? net::Lane::urgent : net::Lane::background,
                          .batch = transfer.batch};
  {
    const std::lock_guard lock(mutex_);
    request.past_caches = std::ranges::any_of(scheduler_.wants_of(transfer.pieces.front()),
                                              [&](WantId want) { return open_.at(want)->want.past_caches; });
    const auto open = open_.find(transfer.want);
    request.shareable =
        !request.past_caches && open != open_.end() && open->second->want.rank.urgency >= Urgency::predicted;
  }
  Bytes partial;
  partials_.remove_if([&](std::pair<Location, Bytes>& cut) {
    if (cut.first == transfer.pieces.front()) partial = std::move(cut.second);
    return cut.first == transfer.pieces.front();
  });
  Assembler assembler(std::move(transfer.pieces), std::move(partial));
  request.range = assembler.range();
  running_.emplace(request.id, Running{std::move(assembler), transfer.urgent, request.past_caches});
  source_->start(
      request, [this, id = request.id](ByteView bytes) { on_bytes(id, bytes); },
      [this, id = request.id](const net::Outcome& outcome) { on_end(id, outcome); });
}

void Downloads::stop_running(TransferId id) {
  if (auto partial = running_.extract(id).mapped().assembler.take_partial()) partials_.push_front(std::move(*partial));
  if (partials_.size() > kMaxPartials) partials_.pop_back();
}

void Downloads::on_bytes(TransferId id, ByteView bytes) {
  Running& running = running_.at(id);
  running.received += bytes.size();
  std::vector<Landed> landed;
  running.assembler.feed(bytes, [&](const Location& at, Bytes piece) { landed.push_back({at, std::move(piece)}); });
  {
    const std::lock_guard lock(mutex_);
    const Clock::time_point now = Clock::now();
    figures_.downloaded += bytes.size();
    figures_.offline = false;
    last_received_ = now;
    scheduler_.received(id, bytes.size(), now);
    for (Landed& piece : landed) {
      piece.wants = scheduler_.landed(piece.location, now);
      classify(piece);
    }
  }
  Batch first;
  const bool goes_first = running.urgent && running.received < kMaxChunkSize;
  Batch& batch = goes_first ? first : batch_;
  for (Landed& piece : landed) {
    const bool goes_now = piece.slow && !goes_first;
    batch.awaited |= piece.awaited;
    batch.size += piece.bytes.size();
    batch.pieces.push_back(std::move(piece));
    if (goes_now) hand_over(std::exchange(batch, {}), false);
  }
  if (goes_first || is_full(batch)) hand_over(std::exchange(batch, {}), goes_first);
}

void Downloads::classify(Landed& piece) const {
  for (const WantId id : piece.wants) {
    const auto open = open_.find(id);
    if (open == open_.end()) continue;
    piece.awaited |= open->second->want.rank.urgency < Urgency::predicted;
    piece.slow |= open->second->want.slow.contains(piece.location);
  }
}

WorkQueue::Turn Downloads::turn_of(const Batch& batch) const {
  if (batch.awaited) return WorkQueue::Turn::last;
  if (in_play_()) return WorkQueue::Turn::spare;
  return std::ranges::any_of(batch.pieces, &Landed::slow) ? WorkQueue::Turn::last : WorkQueue::Turn::bulk;
}

bool Downloads::is_full(const Batch& batch) const {
  return batch.size >= kBulkBatchSize || (batch.size >= kBatchSize && turn_of(batch) != WorkQueue::Turn::bulk);
}

void Downloads::hand_over(Batch batch, bool goes_first) {
  if (batch.pieces.empty()) return;
  const auto work = [this](const std::vector<Landed>& pieces) {
    std::map<WantId, std::vector<Arrival>> arrivals;
    for (const Landed& piece : pieces) {
      for (const WantId want : piece.wants) arrivals[want].push_back({piece.location, piece.bytes});
    }
    for (const auto& [want, own] : arrivals) deliver(own, want);
  };
  const WorkQueue::Turn turn = goes_first ? WorkQueue::Turn::next : turn_of(batch);
  workers_.add(std::bind_front(work, std::move(batch.pieces)), batch.size, turn);
  if (!goes_first && !in_play_()) workers_.wait_for_disk();
}

void Downloads::on_end(TransferId id, const net::Outcome& outcome) {
  hand_over(std::exchange(batch_, {}), false);
  const Clock::time_point started = running_.at(id).started;
  const bool stalled = outcome.error && outcome.error->fault() == Fault::timeout;
  const bool progressed = running_.at(id).received >= (stalled ? kProgressBeforeStall : kProgressBeforeCut);
  const bool past_caches = running_.at(id).past_caches;
  stop_running(id);
  std::unique_lock lock(mutex_);
  std::vector<WantId> failed = scheduler_.ended(id);
  if (!outcome.error) scheduler_.host_can(outcome.batching);
  if (!outcome.error || (progressed && outcome.is_passing())) return backoff_.succeeded();
  log_error("{}", outcome.error->what());
  if (!outcome.is_passing()) {
    // Several transfers may meet the same cache, so it takes one that went past it to fail a want.
    for (const WantId want : failed) open_.at(want)->want.past_caches = true;
    if (!past_caches) failed.clear();
  } else {
    figures_.offline = true;
    failed.clear();
    // Transfers that were under way together fail together, and count once, unless one asks for a longer rest.
    const bool is_news = started >= backoff_.resume() ||
                         (outcome.retry_after > Clock::duration() && started + outcome.retry_after > backoff_.resume());
    if (is_news && !backoff_.failed(started, Clock::now(), outcome.retry_after)) failed = given_up();
    scheduler_.pause_until(backoff_.resume());
  }
  lock.unlock();
  const bool gone = outcome.error->fault() == Fault::not_found;
  // A sign-in page or a refusal may pass like any outage, so a mounted game waits for it to.
  const Error error(outcome.error->fault() == Fault::untrusted ? Fault::untrusted : Fault::network,
                    fmt::format("{}{}", outcome.error->what(),
                                gone ? "; this release may have been removed, so run 'sprout update'" : ""));
  for (const WantId want : failed) finish(want, &error);
}

std::vector<WantId> Downloads::given_up() const {
  const bool may_pass = figures_.downloaded >= kLongDownload && Clock::now() - last_received_ < kLongestOutage;
  std::vector<WantId> wants;
  for (const auto& [id, open] : open_) {
    if (!may_pass || open->want.rank.urgency != Urgency::predicted) wants.push_back(id);
  }
  return wants;
}

void Downloads::deliver(std::span<const Arrival> pieces, WantId id) {
  std::unique_lock lock(mutex_);
  const auto found = open_.find(id);
  if (found == open_.end()) return;
  const std::shared_ptr<Open> open = found->second;
  lock.unlock();
  try {
    open->want.receive(pieces);
  } catch (const std::exception& exception) {
    const Error error = as_error(exception);
    return finish(id, &error);
  }
  lock.lock();
  if ((open->remaining -= pieces.size()) > 0) return;
  lock.unlock();
  finish(id, nullptr);
}

void Downloads::finish(WantId id, const Error* error) {
  std::unique_lock lock(mutex_);
  const auto node = open_.extract(id);
  scheduler_.cancel(id);
  lock.unlock();
  if (error != nullptr) source_->wake();
  if (node) node.mapped()->want.done(error);
}

}  // namespace sprout::downloader
