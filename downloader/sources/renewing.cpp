#include "downloader/sources/renewing.hpp"

#include <algorithm>

#include "core/format/release.hpp"
#include "core/path.hpp"

namespace sprout::downloader {
namespace {

constexpr std::chrono::milliseconds kLookInterval{50};

std::string url_of(const Source::Request& request) { return join(request.host, pack_object(request.pack)); }

}  // namespace

void Renewing::start(const Request& request, net::Http::OnBytes on_bytes, net::Http::OnEnd on_end) {
  send(open_[request.id] = {request, std::move(on_bytes), std::move(on_end)});
}

void Renewing::send(Open& open) {
  open.request.tokens = access_.tokens();
  open.refusal.reset();
  inner_->start(open.request, open.on_bytes, [this, &open](const net::Outcome& outcome) { ended(open, outcome); });
}

void Renewing::abort(uint64_t id) {
  inner_->abort(id);
  open_.erase(id);
}

void Renewing::ended(Open& open, const net::Outcome& outcome) {
  if (open.renewed && (outcome.is_refusal() || !outcome.error)) access_.renewal_helped(!outcome.error);
  if (!outcome.is_refusal() || open.renewed) return finish(open, outcome);
  open.refusal = outcome;
  open.give_up = Clock::now() + Access::kLongestWait;
}

void Renewing::finish(const Open& open, net::Outcome outcome) {
  if (outcome.is_refusal()) outcome.error = access_.explain(url_of(open.request), *outcome.error);
  open_.extract(open.request.id).mapped().on_end(outcome);
}

void Renewing::resume(Open& open) {
  const Access::Renewal renewal = access_.renew(url_of(open.request), open.request.tokens);
  if (renewal == Access::Renewal::done) {
    open.renewed = open.request.tokens != nullptr;  // a launcher's first tokens may be old ones
    send(open);
  } else if (renewal == Access::Renewal::none || Clock::now() > open.give_up) {
    finish(open, *open.refusal);
  }
}

void Renewing::poll(std::optional<Clock::time_point> deadline) {
  if (std::ranges::any_of(open_, [](const auto& item) { return item.second.refusal.has_value(); })) {
    deadline = std::min(deadline.value_or(Clock::time_point::max()), Clock::now() + kLookInterval);
  }
  inner_->poll(deadline);
  for (auto next = open_.begin(); next != open_.end();) {
    if (Open& open = next++->second; open.refusal) resume(open);
  }
}

}  // namespace sprout::downloader
