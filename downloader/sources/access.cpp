#include "downloader/sources/access.hpp"

#include <algorithm>

#include "core/net/tokens.hpp"

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

constexpr auto kLauncherGrace = 3s;
constexpr auto kFirstRest = 2s;
constexpr auto kLongestRest = 5min;

}  // namespace

Access::Access(bool expected) : expected_until_(Clock::now() + (expected ? kLauncherGrace : 0s)) {}

Access::Tokens Access::tokens() const {
  const std::lock_guard lock(mutex_);
  return tokens_;
}

Access::Renewal Access::ask(const std::string& url, const Tokens& used) {
  if (tokens_ != used) return Renewal::done;
  if (tokens_ && tokens_->find(url) == nullptr) return Renewal::none;
  if (launchers_.empty()) return Clock::now() < expected_until_ ? Renewal::pending : Renewal::none;
  if (wanted_ || asked_ != 0) return Renewal::pending;
  if (Clock::now() < rest_until_) return Renewal::none;
  wanted_ = true;
  changed_.notify_all();
  return Renewal::pending;
}

Access::Renewal Access::renew(const std::string& url, const Tokens& used) {
  const std::lock_guard lock(mutex_);
  return ask(url, used);
}

bool Access::await_renewal(const std::string& url, const Tokens& used, Clock::duration limit,
                           const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const Clock::time_point deadline = Clock::now() + limit;
  const auto settled = [&] { return ask(url, used) != Renewal::pending; };
  changed_.wait_until(lock, stop, std::min(deadline, expected_until_), settled);
  changed_.wait_until(lock, stop, deadline, settled);
  return tokens_ != used;
}

void Access::rest() {
  // Requests that were under way together fail together, and count once.
  if (Clock::now() < rest_until_) return;
  rest_ = std::clamp<Clock::duration>(rest_ * 2, kFirstRest, kLongestRest);
  rest_until_ = Clock::now() + rest_;
}

void Access::renewal_helped(bool helped) {
  const std::lock_guard lock(mutex_);
  if (!helped) return rest();
  rest_ = {};
}

Error Access::explain(const std::string& url, const Error& refusal) {
  const std::lock_guard lock(mutex_);
  ++refusals_;
  std::string remedy =
      "if the game is private, it needs a login: 'sprout play' runs one, and to install it, 'sprout install' or the "
      "publisher's 'sprout-ops installer' takes --login";
  if (tokens_ && !launchers_.empty()) remedy = "the login's token does not open it, or it is not there";
  if (tokens_ && tokens_->find(url) == nullptr) remedy = "the login gave no token for that address";
  return {refusal.fault(), fmt::format("{}; {}", refusal.what(), denial_.empty() ? remedy : denial_)};
}

void Access::serve(const std::stop_token& stop, const std::function<void(bool)>& ask) {
  std::unique_lock lock(mutex_);
  const uint64_t own = launchers_.emplace_back(++last_launcher_);
  expected_until_ = {};
  for (bool again = false; !stop.stop_requested(); again = true) {
    asked_ = own;
    lock.unlock();
    ask(again);
    lock.lock();
    const auto is_own_turn = [&] { return asked_ == 0 && launchers_.back() == own; };
    const auto is_needed = [&] { return is_own_turn() && (wanted_ || (due_ && Clock::now() >= *due_)); };
    while (!stop.stop_requested() && !is_needed()) {
      const auto due = is_own_turn() ? due_ : std::nullopt;
      changed_.wait_until(lock, stop, due.value_or(Clock::now() + 1h),
                          [&] { return is_needed() || due != (is_own_turn() ? due_ : std::nullopt); });
    }
  }
  std::erase(launchers_, own);
  if (asked_ == own) asked_ = 0;
  changed_.notify_all();
}

void Access::answered() {
  asked_ = 0;
  wanted_ = false;
  changed_.notify_all();
}

void Access::give(Tokens tokens, Clock::duration age) {
  const std::lock_guard lock(mutex_);
  tokens_ = std::move(tokens);
  denial_.clear();
  due_.reset();
  if (const auto lifetime = tokens_->lifetime()) due_ = Clock::now() - age + Clock::duration(*lifetime) * 3 / 4;
  answered();
}

void Access::deny(const std::string& reason) {
  const std::lock_guard lock(mutex_);
  denial_ = reason;
  due_.reset();
  rest();
  answered();
}

}  // namespace sprout::downloader
