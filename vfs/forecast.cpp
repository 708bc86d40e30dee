#include "vfs/forecast.hpp"

#include <algorithm>

namespace sprout::vfs {
namespace {

using namespace std::chrono_literals;

constexpr Clock::duration kShortestPause = 200ms;
constexpr Clock::duration kLongestPause = 5s;
constexpr int kPauseInCounts = 10;               // so that a huge tag costs sproutd a tenth of a core
constexpr Clock::duration kPauseForEach = 10ms;  // question, or renewals would leave the last ones no turn
constexpr auto kLifetime = 10s;                  // of a question that is no longer asked
constexpr size_t kMaxCounting = 8;               // each is a thread in sproutd

}  // namespace

std::optional<Count> Forecasts::get(const Content& content, std::vector<Need> needs, Priority priority) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  auto key = std::pair(priority, std::move(needs));
  auto found = questions_.find(key);
  if (found == questions_.end() || now - found->second->asked > kLifetime) {
    std::erase_if(questions_, [&](const auto& item) { return now - item.second->asked > kLifetime; });
    found = questions_.emplace(key, std::make_shared<Question>()).first;
  }
  const std::shared_ptr<Question> question = found->second;
  question->asked = now;
  if (question->counting || now < question->due || counting_ == kMaxCounting) return question->count;
  question->counting = true;
  ++counting_;
  lock.unlock();
  try {
    content.count(key.second, priority, [this, question, now](const Count& count) { answer(*question, count, now); });
  } catch (const std::exception& error) {
    answer(*question, {.error = as_error(error)}, now);
  }
  lock.lock();
  return question->count;
}

void Forecasts::answer(Question& question, const Count& count, Clock::time_point started) {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  // A count that may have waited for pages says nothing of how long the next takes.
  const bool typical = question.count && !question.count->error && !count.error;
  question.due = now + std::clamp((now - started) * (typical ? kPauseInCounts : 0), kShortestPause, kLongestPause);
  question.due = std::max(question.due, now + kPauseForEach * std::ssize(questions_));
  question.count = count;
  question.counting = false;
  --counting_;
}

void Forecasts::forget() {
  const std::lock_guard lock(mutex_);
  questions_.clear();
}

}  // namespace sprout::vfs
