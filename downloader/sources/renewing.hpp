#pragma once

#include "downloader/sources/access.hpp"
#include "downloader/sources/source.hpp"

namespace sprout::downloader {

// Gives each request the login's tokens. One that is refused waits for new ones, and is then sent once more.
class Renewing final : public Source {
 public:
  Renewing(std::unique_ptr<Source> inner, Access& access) : inner_(std::move(inner)), access_(access) {}

  void start(const Request& request, net::Http::OnBytes on_bytes, net::Http::OnEnd on_end) override;
  void abort(uint64_t id) override;
  void poll(std::optional<Clock::time_point> deadline) override;
  void wake() override { inner_->wake(); }

 private:
  struct Open {
    Request request;
    net::Http::OnBytes on_bytes;
    net::Http::OnEnd on_end;
    bool renewed = false;
    std::optional<net::Outcome> refusal;  // while it waits
    Clock::time_point give_up;
  };

  void send(Open& open);
  void ended(Open& open, const net::Outcome& outcome);
  void resume(Open& open);
  void finish(const Open& open, net::Outcome outcome);

  std::unique_ptr<Source> inner_;
  Access& access_;
  std::map<uint64_t, Open> open_;
};

}  // namespace sprout::downloader
