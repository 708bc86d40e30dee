#include "ipc/client.hpp"

namespace sprout::ipc {
namespace {

using namespace std::chrono_literals;

constexpr auto kStartLimit = 20s;
constexpr auto kLeaveLimit = 30s;
constexpr int kMaxDeaths = 8;
constexpr auto kHealthyLife = 500ms;  // a job that never answers must not add up the deaths of a whole session

bool is_last(const Reply& reply) { return reply.kind == Reply::Kind::done || reply.kind == Reply::Kind::failed; }
bool passed(Deadline deadline) { return deadline && Clock::now() >= *deadline; }

}  // namespace

struct Client::Link {
  explicit Link(std::unique_ptr<Connection> dialled) : connection(std::move(dialled)) {}

  std::unique_ptr<Connection> connection;
  Clock::time_point since = Clock::now();
  Shared& shared = Shared::at(connection->memory());
  Mailbox mailbox{shared.requests, shared.replies, [this] { connection->wake_peer(); }};
};

Client::Client(std::string folder, std::function<os::IsRunning()> start_daemon)
    : folder_(std::move(folder)), start_daemon_(std::move(start_daemon)) {}

Client::~Client() {
  const Error cancelled(Fault::cancelled, "the request was cancelled");
  if (poster_.joinable()) {
    poster_.request_stop();
    poster_.join();
  }
  fail_all(cancelled);
  // A handler may post again.
  while (!posted_replies_.empty()) {
    for (const auto& [handler, reply] : std::exchange(posted_replies_, {})) handler(reply);
    fail_all(cancelled);
  }
  if (!link_) return;
  try {
    link_->mailbox.send(encode(Request{.kind = Request::Kind::leave}));
    const Deadline deadline = Clock::now() + kLeaveLimit;
    while (!passed(deadline) && link_->connection->wait(deadline)) link_->mailbox.receive();
  } catch (const Error&) {  // sproutd takes a closed connection as leaving too
  }
}

uint64_t Client::submit(Request request, Handler handler) {
  const uint64_t id = request.id = ++last_id_;
  if (link_) link_->mailbox.send(encode(request));
  open_.emplace(id, Open{std::move(request), std::move(handler)});
  return id;
}

void Client::withdraw(uint64_t id) {
  const bool answered = open_.extract(id).mapped().answered;
  if (link_ && !answered) link_->mailbox.send(encode(Request{.id = id, .kind = Request::Kind::cancel}));
}

void Client::deliver(Reply reply) {
  // sproutd answers what it cannot read with a failure that has no id.
  if (reply.id == 0) return fail_all(Error(reply.fault, reply.text));
  const auto found = open_.find(reply.id);
  if (found == open_.end() || found->second.answered) return;
  Open& open = found->second;
  open.answered = is_last(reply);
  if (open.answered) deaths_ = 0;
  if (!open.handler) return open.replies.push_back(std::move(reply));
  posted_replies_.emplace_back(open.handler, std::move(reply));
  if (open.answered) {
    open_.erase(found);
    --posts_;
  }
}

void Client::fail_all(const Error& error) {
  for (auto next = open_.begin(); next != open_.end();) deliver(Reply::failure(next++->first, error));
}

void Client::connect(Lock& lock, Deadline deadline, const std::stop_token& cancel) {
  lock.unlock();
  const Clock::time_point give_up = Clock::now() + kStartLimit;
  Clock::time_point next_start{};
  std::unique_ptr<Connection> connection;
  os::IsRunning is_starting = [] { return false; };
  // There is nothing to wait on until sproutd listens. A slow one gets no second, which could outlast this client.
  for (auto pause = 500us;; pause = std::min<std::chrono::microseconds>(pause * 5 / 4, 50ms)) {
    connection = Connection::dial(folder_, std::min(deadline.value_or(give_up), give_up));
    if (connection) break;
    if (passed(give_up)) fail(Fault::io, "sproutd did not start; its log is in {}/logs", folder_);
    if (passed(next_start) && !is_starting()) {
      is_starting = start_daemon_();
      next_start = Clock::now() + 500ms;
    }
    if (passed(deadline) || cancel.stop_requested()) break;
    std::this_thread::sleep_for(pause);
  }
  lock.lock();
  if (!connection) return;
  link_ = std::make_shared<Link>(std::move(connection));
  link_->shared.signals.idle = idle_;
  for (const auto& [id, open] : open_) {
    if (!open.answered) link_->mailbox.send(encode(open.request));
  }
}

void Client::listen(Lock& lock, Deadline deadline) {
  const std::shared_ptr<Link> link = link_;
  lock.unlock();
  const bool alive = link->connection->wait(deadline);
  lock.lock();
  for (const Bytes& message : link->mailbox.receive()) deliver(decode_reply(message));
  if (alive) return;
  link_.reset();
  if (Clock::now() - link->since > kHealthyLife) deaths_ = 0;
  if (++deaths_ > kMaxDeaths) fail(Fault::io, "sproutd keeps ending; its log is in {}/logs", folder_);
}

// Sleeps until something may have changed.
void Client::advance(Lock& lock, Deadline deadline, const std::stop_token& cancel) {
  if (leading_) {
    deadline ? void(changed_.wait_until(lock, *deadline)) : changed_.wait(lock);
    return;
  }
  leading_ = true;
  try {
    link_ ? listen(lock, deadline) : connect(lock, deadline, cancel);
  } catch (const std::exception& error) {
    if (!lock) lock.lock();
    link_.reset();
    deaths_ = 0;
    fail_all(as_error(error));
  }
  leading_ = false;
  changed_.notify_all();
}

void Client::interrupt() {
  const Lock lock(mutex_);
  if (link_) link_->connection->interrupt();
  changed_.notify_all();
}

std::string Client::call(Request request, Deadline deadline, const std::stop_token& cancel, const Handler& interim) {
  const std::stop_callback on_cancel(cancel, [this] { interrupt(); });
  Lock lock(mutex_);
  const uint64_t id = submit(std::move(request), {});
  std::deque<Reply>& replies = open_.at(id).replies;
  Reply reply;
  do {
    while (replies.empty() && !cancel.stop_requested() && !passed(deadline)) advance(lock, deadline, cancel);
    if (replies.empty()) {
      replies.push_back(Reply::failure(id, cancel.stop_requested()
                                               ? Error(Fault::cancelled, "the request was cancelled")
                                               : Error(Fault::timeout, "the download did not finish in time")));
    }
    reply = std::move(replies.front());
    replies.pop_front();
    if (!is_last(reply) && interim) {
      lock.unlock();
      try {
        interim(reply);
      } catch (...) {
        lock.lock();
        withdraw(id);  // or sproutd would go on with it, for nobody
        throw;
      }
      lock.lock();
    }
  } while (!is_last(reply));
  withdraw(id);
  if (reply.kind == Reply::Kind::failed) throw Error(reply.fault, reply.text);
  return std::move(reply.text);
}

uint64_t Client::post(Request request, Handler handler) {
  const Lock lock(mutex_);
  const uint64_t id = submit(std::move(request), std::move(handler));
  ++posts_;
  if (!std::exchange(poster_started_, true))
    poster_ = std::jthread([this](const std::stop_token& stop) { serve_posts(stop); });
  changed_.notify_all();
  return id;
}

void Client::cancel(uint64_t id) {
  const Lock lock(mutex_);
  if (!open_.contains(id)) return;
  if (link_) {
    link_->mailbox.send(encode(Request{.id = id, .kind = Request::Kind::cancel}));
    link_->connection->interrupt();
  }
  deliver(Reply::failure(id, Error(Fault::cancelled, "the request was cancelled")));
  changed_.notify_all();
}

void Client::serve_posts(const std::stop_token& stop) {
  const std::stop_callback on_stop(stop, [this] { interrupt(); });
  Lock lock(mutex_);
  while (!stop.stop_requested()) {
    if (!posted_replies_.empty()) {
      const auto replies = std::exchange(posted_replies_, {});
      lock.unlock();
      for (const auto& [handler, reply] : replies) handler(reply);
      lock.lock();
    } else if (posts_ > 0 || (link_ && link_->mailbox.backlog() > 0)) {  // cancels may still wait for room
      advance(lock, {}, stop);
    } else {
      changed_.wait(lock);
    }
  }
}

void Client::with_gauges(const std::function<void(const Gauges&)>& read) {
  const Lock lock(mutex_);
  if (link_) read(link_->shared.gauges);
}

void Client::stay_connected() {
  std::call_once(staying_, [this] { post({.kind = Request::Kind::stay}, [](const Reply&) {}); });
}

void Client::report_ping(uint32_t milliseconds) {
  stay_connected();
  const Lock lock(mutex_);
  if (!link_) return;
  link_->shared.signals.ping = milliseconds;
  ++link_->shared.signals.pings;
}

void Client::set_idle(bool idle) {
  stay_connected();
  const Lock lock(mutex_);
  idle_ = idle ? 1 : 0;
  if (link_) link_->shared.signals.idle = idle_;
}

}  // namespace sprout::ipc
