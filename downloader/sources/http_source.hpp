#pragma once

#include "core/format/release.hpp"
#include "core/path.hpp"
#include "downloader/sources/source.hpp"

namespace sprout::downloader {

// Where the repo is served.
struct Origin {
  std::string url;
  std::string ca;

  net::Get get(std::string_view object) const { return {.url = join(url, object), .ca = ca}; }
};

class HttpSource final : public Source {
 public:
  explicit HttpSource(std::function<Origin()> origin) : origin_(std::move(origin)) {}

  void start(const Request& request, net::Http::OnBytes on_bytes, net::Http::OnEnd on_end) override {
    net::Get get = origin_().get(pack_object(request.pack));
    get.range = request.range;
    get.lane = request.lane;
    get.past_caches = request.past_caches;
    http_.start(request.id, get, std::move(on_bytes), std::move(on_end));
  }
  void abort(uint64_t id) override { http_.abort(id); }
  void poll(std::optional<Clock::time_point> deadline) override { http_.poll(deadline); }
  void wake() override { http_.wake(); }

 private:
  std::function<Origin()> origin_;
  net::Http http_;
};

}  // namespace sprout::downloader
