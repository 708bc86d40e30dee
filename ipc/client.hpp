#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>

#include "core/os/process.hpp"
#include "ipc/mailbox.hpp"
#include "ipc/messages.hpp"

namespace sprout::ipc {

// A process's link to one install's sproutd. It connects on first use, starts sproutd if need be, and after sproutd's
// death starts it again and repeats the open requests. Thread-safe.
class Client {
 public:
  // Gets every reply to a request, one at a time and in order. It must not wait on this Client.
  using Handler = std::function<void(const Reply&)>;

  // `folder` is the install's own folder; `start_daemon` starts sproutd and need not wait for it.
  Client(std::string folder, std::function<os::IsRunning()> start_daemon);
  // Cancels what is open. If this was sproutd's last client, the store is durable and closed on return.
  ~Client();

  // Waits for the last reply and returns its text, or throws its error. `interim` gets the others.
  std::string call(Request request, Deadline deadline = {}, const std::stop_token& cancel = {},
                   const Handler& interim = {});
  // Returns at once; `handler` runs on a thread of the Client's.
  uint64_t post(Request request, Handler handler);
  // Ends a posted request with Fault::cancelled, unless it has ended.
  void cancel(uint64_t id);
  // Reads the gauges, if connected.
  void with_gauges(const std::function<void(const Gauges&)>& read);
  // These write the signals, and from the first call on keep a connection for them. They never wait.
  void report_ping(uint32_t milliseconds);
  void set_idle(bool idle);

 private:
  struct Link;
  struct Open {
    Request request;
    Handler handler;  // empty for a call, whose own thread takes the replies
    std::deque<Reply> replies;
    bool answered = false;
  };
  using Lock = std::unique_lock<std::mutex>;

  uint64_t submit(Request request, Handler handler);
  void withdraw(uint64_t id);
  void listen(Lock& lock, Deadline deadline);
  void connect(Lock& lock, Deadline deadline, const std::stop_token& cancel);
  void advance(Lock& lock, Deadline deadline, const std::stop_token& cancel);
  void deliver(Reply reply);
  void fail_all(const Error& error);
  void interrupt();
  void stay_connected();
  void serve_posts(const std::stop_token& stop);

  std::string folder_;
  std::function<os::IsRunning()> start_daemon_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::shared_ptr<Link> link_;
  bool leading_ = false;  // one of the waiting threads listens for all, which saves a hand-over on each reply
  int deaths_ = 0;        // of sproutd, since the last answer
  uint64_t last_id_ = 0;
  std::map<uint64_t, Open> open_;
  std::deque<std::pair<Handler, Reply>> posted_replies_;
  size_t posts_ = 0;
  std::once_flag staying_;
  uint32_t idle_ = 0;
  bool poster_started_ = false;
  std::jthread poster_;
};

}  // namespace sprout::ipc
