#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "core/net/http.hpp"

namespace sprout::downloader {

// The tokens for a private repo, which live only here, and the launchers that can renew them. Thread-safe.
class Access {
 public:
  using Tokens = std::shared_ptr<const net::Tokens>;
  enum class Renewal : uint8_t { none, pending, done };

  // The longest that a request waits for the login.
  static constexpr std::chrono::minutes kLongestWait{2};

  // A sproutd that starts again under a game is given a moment to hear from the launcher, if one is `expected`.
  explicit Access(bool expected);

  Tokens tokens() const;

  // `url` refused a request that carried `used`. Asks for new tokens if they could help; call it again while pending.
  Renewal renew(const std::string& url, const Tokens& used);
  // The same, but waits. True if there are new tokens.
  bool await_renewal(const std::string& url, const Tokens& used, Clock::duration limit, const std::stop_token& stop);
  // How a request fared with new tokens. If they did not help, the login is left alone for longer each time.
  void renewal_helped(bool helped);
  // A refusal that stands, with its remedy.
  Error explain(const std::string& url, const Error& refusal);
  // How many have stood.
  uint64_t refusals() const { return refusals_; }

  // A launcher's side. Calls `ask` with false at once, for the tokens that it has, and with true whenever it should log
  // in again; each call is answered by give() or deny(). Returns on `stop`.
  void serve(const std::stop_token& stop, const std::function<void(bool)>& ask);
  // `age` is the time since the login.
  void give(Tokens tokens, Clock::duration age);
  void deny(const std::string& reason);

 private:
  Renewal ask(const std::string& url, const Tokens& used);
  void rest();
  void answered();

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Tokens tokens_;
  std::string denial_;
  std::atomic<uint64_t> refusals_ = 0;
  Clock::time_point expected_until_;
  std::vector<uint64_t> launchers_;  // the newest is asked
  uint64_t last_launcher_ = 0;
  uint64_t asked_ = 0;  // the one whose answer is awaited
  bool wanted_ = false;
  std::optional<Clock::time_point> due_;  // shortly before the tokens run out
  Clock::duration rest_{};
  Clock::time_point rest_until_;
};

}  // namespace sprout::downloader
