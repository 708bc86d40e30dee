#include "server_tools/serve/server.hpp"

#include <fmt/chrono.h>
#include <httplib.h>

#include <condition_variable>
#include <thread>

#include "core/format/json.hpp"
#include "core/format/release.hpp"
#include "core/path.hpp"
#include "server_tools/serve/line.hpp"
#include "server_tools/serve/listener.hpp"
#include "server_tools/serve/reply.hpp"

namespace sprout::ops {
namespace {

constexpr size_t kMaxConnections = 256;  // more wait their turn
constexpr time_t kIdleSeconds = 120;

// Each connection has a thread to itself for as long as it lasts.
struct Connection {
  bool fresh = true;
  bool answering = false;
  uint64_t sent = 0;  // of the current reply's body
};
thread_local Connection connection;

class ConnectionPool : public httplib::ThreadPool {
 public:
  using ThreadPool::ThreadPool;
  // What this returns differs between versions of the library.
  auto enqueue(std::function<void()> serve) -> decltype(ThreadPool::enqueue(serve)) override {
    return ThreadPool::enqueue([serve] {
      connection = {};
      serve();
    });
  }
};

std::unique_ptr<Repo> served_repo(const std::string& address) {
  std::unique_ptr<Repo> repo = open_repo(address);
  if (!repo->folder()) {
    repo->list("channels");  // so that a wrong bucket or key is an error now
  } else if (const auto found = os::info_of_target(address); !found || found->kind != os::FileKind::folder) {
    fail(Fault::not_found, "{} is not a folder; give the one that `publish --repo` wrote", address);
  }
  return repo;
}

// The library slices replies by the request's ranges without checking them against the file, so they are put right
// first. Several ranges get the whole file, as they do from S3. Returns the status.
int settle_ranges(httplib::Ranges& ranges, uint64_t size) {
  const httplib::Ranges asked = std::exchange(ranges, {});
  if (asked.size() != 1) return 200;
  const auto range = select_range(asked[0].first, asked[0].second, size);
  if (!range) return 416;
  ranges.emplace_back(range->begin, range->end - 1);
  return 206;
}

}  // namespace

class Server::State {
 public:
  explicit State(const ServeOptions& options)
      : repo_(served_repo(options.repo)), latency_(options.latency), line_(options.rate) {
    if (!options.log.empty()) log_.emplace(options.log, os::Open::append);
    http_.new_task_queue = [] { return new ConnectionPool(kMaxConnections); };
    http_.set_tcp_nodelay(true).set_keep_alive_max_count(1'000'000).set_keep_alive_timeout(kIdleSeconds);
    http_.set_write_timeout(kIdleSeconds).set_payload_max_length(0);
    http_.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      begin();
      answer(request, response);
      return httplib::Server::HandlerResponse::Handled;
    });
    http_.set_logger([this](const httplib::Request& request, const httplib::Response& response) {
      record(request, response);
      end();
    });
    bind(options.host, options.port);
  }

  const std::string& url() const { return url_; }
  void run() { http_.listen_after_bind(); }
  void stop() {
    http_.stop();
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, std::chrono::seconds(1), [&] { return answering_ == 0; });
  }

 private:
  void bind(const std::string& host, int port) {
    http_.set_socket_options([this](auto socket) { claim_port(listener_ = static_cast<intptr_t>(socket)); });
    const int bound = port == 0 ? http_.bind_to_any_port(host) : (http_.bind_to_port(host, port) ? port : -1);
    if (bound < 0) {
      fail(Fault::network,
           "cannot listen on {} port {}: it is taken, or not this machine's; --port 0 picks a free port", host, port);
    }
    lengthen_queue(listener_);
    url_ = fmt::format("http://{}:{}", host.find(':') == std::string::npos ? host : '[' + host + ']', bound);
  }

  void begin() {
    {
      const std::lock_guard lock(mutex_);
      ++answering_;
    }
    connection.answering = true;
    std::this_thread::sleep_for(std::exchange(connection.fresh, false) ? 2 * latency_ : latency_);
  }

  void end() {
    connection.sent = 0;
    // The library refuses a malformed request by itself, without begin().
    if (!std::exchange(connection.answering, false)) return;
    const std::lock_guard lock(mutex_);
    --answering_;
    ended_.notify_all();
  }

  void answer(const httplib::Request& request, httplib::Response& response) {
    if (request.method != "GET" && request.method != "HEAD") {
      response.status = 405;
      response.set_header("Allow", "GET, HEAD");
    } else {
      answer_from_repo(request, response);
    }
    // Players judge a go-live time by it.
    response.set_header("Date", fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(std::time(nullptr))));
    response.set_header("Cache-Control", response.status < 400 ? cache_control(*canonical(request.path)) : "no-store");
  }

  void answer_from_repo(const httplib::Request& request, httplib::Response& response) {
    try {
      response.status = 404;
      if (const std::optional<Served> served = open_served(*repo_, request.path))
        answer_with(*served, request, response);
    } catch (const Error& error) {
      fmt::print(stderr, "{}\n", error.what());
      response.status = 502;
    }
  }

  void answer_with(const Served& served, const httplib::Request& request, httplib::Response& response) {
    const uint64_t size = served.size;
    response.status = settle_ranges(const_cast<httplib::Ranges&>(request.ranges), size);
    response.set_header("Accept-Ranges", "bytes");
    if (response.status == 416) return response.set_header("Content-Range", fmt::format("bytes */{}", size));
    if (size == 0) return;
    response.set_content_provider(static_cast<size_t>(size), "application/octet-stream",
                                  [this, served](size_t offset, size_t left, httplib::DataSink& sink) {
                                    return send(served, offset, left, sink);
                                  });
  }

  // Sends one slice. Returns false to close the connection.
  bool send(const Served& served, size_t offset, size_t left, httplib::DataSink& sink) {
    Bytes buffer;
    try {
      buffer = served.read({offset, offset + left}, std::min(left, line_.slice()));
    } catch (const Error&) {
      return false;
    }
    if (buffer.empty()) return false;
    std::this_thread::sleep_until(line_.book(buffer.size(), Clock::now()));
    if (!sink.write(buffer.data(), buffer.size())) return false;
    connection.sent += buffer.size();
    return true;
  }

  void record(const httplib::Request& request, const httplib::Response& response) const {
    if (!log_) return;
    const Json line = {{"method", request.method},
                       {"path", request.path},
                       {"range", request.get_header_value("Range")},
                       {"status", response.status},
                       {"bytes", connection.sent}};
    try {
      log_->append(to_text(line) + '\n');
    } catch (const Error& error) {
      fmt::print(stderr, "{}\n", error.what());
    }
  }

  std::unique_ptr<Repo> repo_;
  std::chrono::milliseconds latency_;
  Line line_;
  std::optional<os::File> log_;
  intptr_t listener_ = -1;
  std::string url_;
  std::mutex mutex_;
  std::condition_variable ended_;
  size_t answering_ = 0;
  httplib::Server http_;
};

Server::Server(const ServeOptions& options) : state_(std::make_unique<State>(options)) {}
Server::~Server() = default;
const std::string& Server::url() const { return state_->url(); }
void Server::run() { state_->run(); }
void Server::stop() { state_->stop(); }

}  // namespace sprout::ops
