#include "downloader/serve/server.hpp"

#include "core/log/log.hpp"
#include "core/os/heap.hpp"
#include "downloader/health/activity.hpp"
#include "downloader/health/waits.hpp"
#include "downloader/jobs/job.hpp"
#include "downloader/sources/throttle.hpp"
#include "downloader/upkeep/reclaim.hpp"

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;
using ipc::Reply;
using ipc::Request;

constexpr auto kFirstClientLimit = 3s;
constexpr auto kGaugeInterval = 100ms;
constexpr size_t kMaxOpenRequests = 200'000;
constexpr size_t kMaxJobs = 500;  // each holds a descriptor, of which a process usually gets 1,024
constexpr uint64_t kQuotaStep = 8'000'000;
constexpr uint64_t kNoClient = UINT64_MAX;
constexpr size_t kMaxBacklog = 32'000'000;

}  // namespace

Server::Client::Client(std::unique_ptr<ipc::Peer> connected)
    : peer(std::move(connected)),
      shared(ipc::Shared::at(peer->memory())),
      mailbox(shared.replies, shared.requests, [this] { peer->wake(); }) {}

Server::Server(InstallPaths paths, os::File lock)
    : paths_(std::move(paths)),
      lock_(std::move(lock)),
      listener_(ipc::Listener::open(paths_.own())),
      inbox_(*listener_) {}

Server::~Server() {
  for (auto& [id, client] : clients_) {
    client.open.clear();
    client.foresight.reset();
    client.reading.reset();
  }
  jobs_.clear();
  try {
    if (install_ && install_->fetcher().stored_bytes() > 0) reclaim(*install_, Reclaim::to_quota, {});
  } catch (const std::exception& error) {
    log_error("{}", error.what());
  }
  install_.reset();
}

// On first use, and again after a failure, such as on a full disk, which each request gets as its answer.
Install& Server::install() {
  mark_.settle();
  if (install_) return *install_;
  return install_.emplace(paths_, [this] {
    if (gauges_due_.load() != Clock::time_point()) return;
    gauges_due_ = Clock::now() + kGaugeInterval;
    listener_->interrupt();
  });
}

void Server::run() {
  ipc::Deadline first_client = Clock::now() + kFirstClientLimit;
  const auto stays = [](const auto& item) { return !item.second.leaving; };
  while (!stopping_ && (std::ranges::any_of(clients_, stays) || (first_client && Clock::now() < *first_client))) {
    std::erase_if(clients_, std::not_fn(stays));
    const Clock::time_point due = gauges_due_;
    for (ipc::PeerEvent& event : listener_->wait(due != Clock::time_point() ? due : first_client)) {
      if (event.kind == ipc::PeerEvent::Kind::woke) receive(event.id);
      if (event.kind == ipc::PeerEvent::Kind::left) clients_.erase(event.id);
      if (event.kind != ipc::PeerEvent::Kind::arrived) continue;
      clients_.try_emplace(event.id, std::move(event.peer));
      first_client.reset();
      publish_gauges();
      receive(event.id);
    }
    inbox_.run();
    if (due == Clock::time_point() || Clock::now() < due) continue;
    publish_gauges();
    watch_quota();
  }
}

void Server::stop() {
  stopping_ = true;
  for (auto& [client, from] : clients_) {
    for (const auto& [id, open] : std::exchange(from.open, {})) {
      if (!open.blocked) reply(client, Reply::failure(id, Error(Fault::cancelled, "the download was stopped")));
    }
  }
}

void Server::watch_quota() {
  const uint64_t stored = install_ ? install_->fetcher().stored_bytes() : 0;
  if (stored - stored_at_quota_check_ < kQuotaStep || jobs_.size() >= kMaxJobs || checking_quota_) return;
  checking_quota_ = true;
  stored_at_quota_check_ = stored;
  start_job(kNoClient, {.text = R"({"job": "quota"})"});
}

void Server::publish_gauges() {
  gauges_due_ = Clock::time_point();
  if (!install_) return;
  hear_signals();
  const Downloads::Figures figures = install_->downloads().figures();
  const Install::Completion completion = install_->completion();
  for (auto& [id, client] : clients_) {
    ipc::Gauges& gauges = client.shared.gauges;
    gauges.install_size = completion.size;
    gauges.install_present = completion.present;
    gauges.queued = figures.queued;
    gauges.downloaded = figures.downloaded;
    gauges.rate = figures.rate;
    gauges.offline = figures.offline ? 1 : 0;
  }
}

// They matter only while something is downloaded, which is also when the gauges change.
void Server::hear_signals() {
  bool idle = false;
  bool busy = false;
  for (auto& [id, client] : clients_) {
    const ipc::Signals& signals = client.shared.signals;
    const uint32_t pings = signals.pings;
    const bool pinged = std::exchange(client.pings_heard, pings) != pings;
    if (pinged && signals.idle == 0) install_->throttle().hear_ping(std::chrono::milliseconds(signals.ping.load()));
    idle |= signals.idle != 0;
    busy |= signals.idle == 0 && pings != 0;
  }
  install_->throttle().hear_idle(idle && !busy);
}

void Server::receive(uint64_t client) {
  const auto found = clients_.find(client);
  if (found == clients_.end()) return;
  try {
    for (const Bytes& message : found->second.mailbox.receive()) handle(client, ipc::decode_request(message));
  } catch (const Error& error) {
    log_error("dropping a client: {}", error.what());
    reply(client, Reply::failure(0, error));
    found->second.leaving = true;
  }
}

void Server::reply(uint64_t client, const Reply& reply) {
  if (reply.kind == Reply::Kind::failed) {
    // Clients start a new sproutd, which recovers. They ask it again for what had no answer.
    const bool store_failed = install_ && install_->store().has_failed();
    const bool curable = store_failed && reply.fault == Fault::corrupt && mark_.is_unblemished();
    stopping_ |= store_failed;
    if (store_failed || reply.fault == Fault::io || reply.fault == Fault::no_space) {
      mark_.doubt();
      if (install_) install_->store().doubt_table();
    }
    if (curable) return;
  }
  const auto found = clients_.find(client);
  if (found == clients_.end()) return;
  Client& to = found->second;
  // A stopped process misses some progress, and is dropped only if answers themselves pile up.
  if (reply.kind == Reply::Kind::progress && to.mailbox.backlog() > 0) return;
  if (reply.kind == Reply::Kind::done || reply.kind == Reply::Kind::failed) to.open.erase(reply.id);
  try {
    to.mailbox.send(ipc::encode(reply));
    to.leaving |= to.mailbox.backlog() > kMaxBacklog;
  } catch (const Error&) {
    to.leaving = true;
  }
}

void Server::handle(uint64_t client, const Request& request) {
  Client& from = clients_.at(client);
  try {
    switch (request.kind) {
      case Request::Kind::cancel:
        from.open.erase(request.id);
        break;
      case Request::Kind::leave:
        from.leaving = true;
        break;
      case Request::Kind::stay:
        from.open.try_emplace(request.id);
        break;
      case Request::Kind::stop:
        stop();
        reply(client, {.id = request.id});
        break;
      case Request::Kind::job:
        start_job(client, request);
        break;
      case Request::Kind::page:
      case Request::Kind::range:
        fetch(client, request);
    }
  } catch (const std::exception& error) {
    reply(client, Reply::failure(request.id, as_error(error)));
  }
}

void Server::fetch(uint64_t client, const Request& request) {
  Client& from = clients_.at(client);
  if (from.open.size() >= kMaxOpenRequests) fail(Fault::busy, "more than {} requests are open", kMaxOpenRequests);
  if (!from.reading || from.reading->release->ref().layout != request.layout) {
    from.reading = std::make_shared<Reading>(install(), request.layout);
    from.foresight = std::make_shared<Foresight>(install(), inbox_, from.reading);
  }
  MissStep step = next_step(*from.reading, request);
  const auto arrived = [this, client, id = request.id, rest = std::move(step.rest)](const std::optional<Error>& error) {
    if (!clients_.contains(client) || !clients_.at(client).open.contains(id)) return;
    if (error) return reply(client, Reply::failure(id, *error));
    rest ? handle(client, *rest) : reply(client, {.id = id});
  };
  const bool is_new = !from.open.contains(request.id);
  Open& open = from.open[request.id];
  open.blocked = request.urgency == Urgency::blocked;
  if (open.blocked && !open.wait) open.wait = install().waits().begin(request.layout, request.text);
  if (!open.shown) open.shown = install().activity().begin(request);
  open.work = install().fetcher().start(std::move(step.order), [this, arrived](const Error* error) {
    inbox_.post([arrived, copy = error != nullptr ? std::optional(*error) : std::nullopt] { arrived(copy); });
  });
  if (is_new) from.foresight->after(request);
}

void Server::start_job(uint64_t client, const Request& request) {
  if (jobs_.size() >= kMaxJobs)
    fail(Fault::busy, "more than {} folders, tags and real paths are being fetched; ask for fewer at once", kMaxJobs);
  const auto send = [this, client, id = request.id](Reply message) {
    message.id = id;
    inbox_.post([this, client, message = std::move(message)] { reply(client, message); });
  };
  Install& shared = install();
  const auto thread = jobs_.emplace(jobs_.end());
  *thread = std::jthread([this, &shared, send, thread, client, text = request.text](const std::stop_token& stop) {
    try {
      Job job(shared, Json::parse(text), stop, send);
      send({.text = to_text(run_job(job))});
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) log_error("{}", error.what());
      send(Reply::failure(0, as_error(error)));
    }
    os::trim_heap();  // each job's thread has its own, and a session may last for days
    inbox_.post([this, thread, client] {
      jobs_.erase(thread);
      if (client == kNoClient) checking_quota_ = false;
    });
  });
  if (client == kNoClient) return;
  clients_.at(client).open[request.id].work = {
      nullptr, [source = thread->get_stop_source()](void*) mutable { source.request_stop(); }};
}

}  // namespace sprout::downloader
