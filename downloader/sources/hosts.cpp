#include "downloader/sources/hosts.hpp"

#include <algorithm>

namespace sprout::downloader {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kSmallestTrial = 64'000;
constexpr double kSmallestSlice = 128'000;
constexpr auto kWorkBetweenTrials = 1s;
constexpr double kLoyalty = 0.8;   // a change of host costs a connection, so a near tie is no reason for one
constexpr double kMuchFaster = 3;  // hosts that share a slow line all look alike, within this factor
constexpr double kTrickle = 8'000;
constexpr auto kWorthMoving = 1s;
constexpr size_t kMaxServed = 4096;

}  // namespace

void Hosts::list(const std::string& own, const std::vector<std::string>& mirrors) {
  const std::lock_guard lock(mutex_);
  std::vector<Host> next;
  const auto add = [&](const std::string& url) {
    if (std::ranges::count(next, url, &Host::url) > 0) return;
    const auto known = std::ranges::find(hosts_, url, &Host::url);
    next.push_back(known != hosts_.end() ? *known : Host{.url = url});
  };
  add(own);
  std::ranges::for_each(mirrors, add);
  hosts_ = std::move(next);
}

size_t Hosts::size() const {
  const std::lock_guard lock(mutex_);
  return hosts_.size();
}

std::vector<Host> Hosts::all() const {
  const std::lock_guard lock(mutex_);
  return hosts_;
}

std::vector<std::string> Hosts::ranked(Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> urls;
  for (Names taken; const Host* next = best({}, taken, now); taken.insert(next->url)) urls.push_back(next->url);
  return urls;
}

const Host* Hosts::best(const Need& need, const Names& excluded, Clock::time_point now) const {
  // Of those that sent damage, the one that did so longest ago, so that each gets a turn.
  const auto rank = [&](const Host& host) {
    return std::tuple(host.standing(need.pack, now), std::max(host.damaging_until, now),
                      host.cost(need.size).count() * (host.url == favourite_ ? kLoyalty : 1));
  };
  const Host* found = nullptr;
  for (const Host& host : hosts_) {
    if (!excluded.contains(host.url) && (found == nullptr || rank(host) < rank(*found))) found = &host;
  }
  return found;
}

std::optional<Hosts::Choice> Hosts::choose(const Need& need, const Names& excluded, Clock::time_point now) {
  const std::lock_guard lock(mutex_);
  const Host* chosen = best(need, excluded, now);
  // One that asked for a rest is disturbed only by a new request, for which the caller has waited.
  if (chosen == nullptr || (now < chosen->asked_rest && !excluded.empty())) return std::nullopt;
  favourite_ = chosen->url;
  const auto due = std::ranges::find_if(hosts_, [&](const Host& host) {
    return &host != chosen && !excluded.contains(host.url) && host.is_due_for_trial(need.pack, now);
  });
  Choice choice{chosen->url, need.size, false, chosen->failures > 0};
  if (need.urgent || need.size < kSmallestTrial || due == hosts_.end()) return choice;
  // While a trial is owed the request goes in slices, so that none has to be cut off for it.
  const auto slice = static_cast<uint64_t>(std::max(kSmallestSlice, chosen->speed));
  if (need.size > slice + slice / 2) choice.size = slice;
  if (worked_ < kWorkBetweenTrials) return choice;
  worked_ = {};
  due->begin_trial(now);
  return Choice{due->url, choice.size, true, due->failures > 0};
}

bool Hosts::has_sound(const Need& need, const Names& excluded, Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  const Host* other = best(need, excluded, now);
  return other != nullptr && other->standing(need.pack, now) == Host::Standing::sound;
}

bool Hosts::has_better(const Need& need, std::optional<double> rate, const Names& excluded,
                       Clock::time_point now) const {
  const std::lock_guard lock(mutex_);
  const Host* other = best(need, excluded, now);
  if (other == nullptr) return false;
  if (!rate) return now >= other->asked_rest;
  const Seconds left(static_cast<double>(need.size) / std::max(*rate, 1.0));
  if (other->standing(need.pack, now) != Host::Standing::sound || left < kWorthMoving) return false;
  return other->speed > 0 ? other->cost(need.size) * kMuchFaster < left : *rate < kTrickle;
}

void Hosts::change(const std::string& url, const std::function<void(Host&)>& edit) {
  const std::lock_guard lock(mutex_);
  if (const auto found = std::ranges::find(hosts_, url, &Host::url); found != hosts_.end()) edit(*found);
}

void Hosts::worked(Seconds time) {
  const std::lock_guard lock(mutex_);
  worked_ += time;
}

void Hosts::serving(const std::string& url, const PackId& pack, Range range) {
  const std::lock_guard lock(mutex_);
  served_.push_front({url, pack, range});
  if (served_.size() > kMaxServed) served_.pop_back();
}

// Empty if the piece came in parts from several.
std::string Hosts::sender_of(const Location& piece) const {
  const std::lock_guard lock(mutex_);
  std::string sender;
  uint64_t found = 0;
  for (const Served& served : served_) {
    const Range part{std::max<uint64_t>(served.range.begin, piece.offset), std::min(served.range.end, piece.end())};
    if (served.pack != piece.pack || part.begin >= part.end) continue;
    if (found > 0 && served.url != sender) break;
    sender = served.url;
    found += part.size();
    if (found >= piece.wire_size) return sender;
  }
  return "";
}

void Hosts::damaged(const Location& piece, Clock::time_point now) {
  change(sender_of(piece), [&](Host& host) { host.damaged(now); });
}

}  // namespace sprout::downloader
