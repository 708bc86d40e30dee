#pragma once

#include "downloader/sources/hosts.hpp"
#include "downloader/sources/source.hpp"

namespace sprout::downloader {

// Serves each request from the best host, in one leg or several. Where a host fails, is silent, trickles or has sent
// damage, another goes on from the next byte. A request fails only once every host has failed it.
class Mirrored final : public Source {
 public:
  Mirrored(std::unique_ptr<Source> inner, Hosts& hosts, std::function<Clock::time_point()> now = &Clock::now)
      : inner_(std::move(inner)), hosts_(hosts), now_(std::move(now)) {}

  void start(const Request& request, net::Http::OnBytes on_bytes, net::Http::OnEnd on_end) override;
  void abort(uint64_t id) override;
  void poll(std::optional<Clock::time_point> deadline) override;
  void wake() override { inner_->wake(); }

 private:
  struct Leg {
    Hosts::Choice choice;
    Clock::time_point started;
    Clock::time_point review;
    std::optional<Clock::time_point> last_bytes;
    // Its host's flow at the last review.
    Clock::time_point marked;
    uint64_t mark = 0;
    std::optional<net::Outcome> outcome;
  };
  struct Open {
    Request request;  // its range is what is still to come
    net::Http::OnBytes on_bytes;
    net::Http::OnEnd on_end;
    Leg leg;
    Hosts::Names failed;
    Hosts::Names left;                    // those and the slow ones
    std::optional<net::Outcome> failure;  // the one to report
    bool hopeful = false;

    Hosts::Need need() const { return {request.pack, request.range.size(), request.lane == net::Lane::urgent}; }
  };
  // All that one host sends, over however many connections.
  struct Flow {
    uint64_t bytes = 0;
    Clock::time_point last_bytes;
  };

  bool begin_leg(Open& open);
  void received(Open& open, ByteView bytes);
  void end_leg(Open& open);
  void note_failure(Open& open, const net::Outcome& outcome);
  void review(Open& open);
  std::string_view reason_to_leave(Open& open);

  std::unique_ptr<Source> inner_;
  Hosts& hosts_;
  std::function<Clock::time_point()> now_;
  std::map<uint64_t, Open> open_;
  std::map<std::string, Flow> flows_;
};

}  // namespace sprout::downloader
