#include "launcher/top/probe.hpp"

#include <future>

#include "ipc/daemon.hpp"
#include "ipc/job_request.hpp"

namespace sprout::launcher {
namespace {

constexpr std::chrono::seconds kRecent{2};

}  // namespace

Probe::Probe(const InstallPaths& paths, std::stop_token stop)
    : stop_(std::move(stop)), client_(ipc::client_for(paths)) {}

Json Probe::run(const Json& job) { return Json::parse(client_->call(ipc::job_request(job), {}, stop_)); }

Json Probe::look() {
  Json seen = run({{"job", "top"}});
  // `sprout stop` has ended the request that held them.
  if (const Json& limits = seen.at("limits"); holding_ && limits.at("throttle") == 0 && limits.at("cut") == false)
    set(switches_);
  const Clock::time_point now = Clock::now();
  const auto total = seen.at("link").at("downloaded").get<uint64_t>();
  if (!downloaded_.empty() && total < downloaded_.back().second) downloaded_.clear();  // a new sproutd
  while (downloaded_.size() > 1 && now - downloaded_[1].first >= kRecent) downloaded_.pop_front();
  Json& recent = seen["link"]["recent"];
  if (!downloaded_.empty()) {
    const auto& [then, before] = downloaded_.front();
    recent = static_cast<uint64_t>(static_cast<double>(total - before) / Seconds(now - then).count());
  }
  downloaded_.emplace_back(now, total);
  return seen;
}

void Probe::set(Switches switches) {
  std::optional<uint64_t> holding;
  // The new ones come on before the old ones go off, so that nothing slips through between them.
  if (switches.throttle != 0 || switches.cut) {
    auto first = std::make_shared<std::optional<std::promise<ipc::Reply>>>(std::in_place);
    std::future<ipc::Reply> answer = (*first)->get_future();
    holding =
        client_->post(ipc::job_request({{"job", "switches"}, {"throttle", switches.throttle}, {"cut", switches.cut}}),
                      [first](const ipc::Reply& reply) {
                        if (*first) std::exchange(*first, std::nullopt)->set_value(reply);
                      });
    if (const ipc::Reply reply = answer.get(); reply.kind == ipc::Reply::Kind::failed)
      throw Error(reply.fault, reply.text);
  }
  if (holding_) client_->cancel(*holding_);
  holding_ = holding;
  switches_ = switches;
}

uint64_t Probe::evict(const std::string& path, const std::string& tag) {
  return run({{"job", "evict"}, {"path", path}, {"tag", tag}}).at("evicted").get<uint64_t>();
}

}  // namespace sprout::launcher
