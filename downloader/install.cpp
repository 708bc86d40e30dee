#include "downloader/install.hpp"

#include "core/format/chain_files.hpp"
#include "core/format/delivery.hpp"
#include "core/log/log.hpp"
#include "core/os/process.hpp"
#include "downloader/health/activity.hpp"
#include "downloader/health/waits.hpp"
#include "downloader/peers/peer_source.hpp"
#include "downloader/peers/peers.hpp"
#include "downloader/sources/http_source.hpp"
#include "downloader/sources/mirrored.hpp"
#include "downloader/sources/paced_source.hpp"
#include "downloader/sources/renewing.hpp"
#include "downloader/sources/yielding.hpp"

namespace sprout::downloader {
namespace {

// Without a state, `sprout install` makes a new one, and finds the store's chunks still there.
InstallState load_sound_state(const InstallPaths& paths) {
  try {
    return load_state(paths);
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt) throw;
    log_error("{}", error.what());
    return {};
  }
}

constexpr const char* kMeasuresFile = "hosts.json";

std::unique_ptr<Hosts> load_hosts(const InstallPaths& paths, const std::string& url) {
  auto hosts = std::make_unique<Hosts>();
  hosts->list(url, load_delivery(paths).mirrors);
  load_measures(paths.own(kMeasuresFile), *hosts);
  return hosts;
}

std::unique_ptr<Source> web_source(Install& install) {
  auto http = std::make_unique<HttpSource>([&install] { return install.origin().ca; });
  Throttle& throttle = install.throttle();
  http->use(throttle.line());
  auto yielding = std::make_unique<Yielding>(
      std::move(http),
      Yielding::Control{[&throttle] { return throttle.background_window(); },
                        [&throttle](uint64_t bytes, Seconds time) { throttle.background_received(bytes, time); },
                        [&throttle](uint64_t window) { throttle.line().hold_background(window); }});
  // The cap lies below the choice of host, so that one in the LAN, which it spares, is seen to be the faster.
  auto paced = std::make_unique<PacedSource>(std::make_unique<Renewing>(std::move(yielding), install.access()),
                                             [&throttle] { return throttle.state().limit(); });
  return std::make_unique<Mirrored>(std::move(paced), install.hosts());
}

std::unique_ptr<Source> web_and_peers(Install& install) {
  Peers& peers = install.peers();
  const auto awaited = [&install] {
    std::vector<Location> pieces;
    for (const Queued& each : install.downloads().queue({Urgency::wanted, Priority::on_demand}))
      pieces.push_back(each.piece);
    return pieces;
  };
  return std::make_unique<PeerSource>(web_source(install),
                                      PeerSource::Control{[&peers] { return peers.exchange(); },
                                                          [&peers](bool waits) { peers.game_waits(waits); }, awaited});
}

}  // namespace

Install::Install(InstallPaths paths, std::function<void()> changed)
    : paths_(std::move(paths)),
      changed_(std::move(changed)),
      state_(load_sound_state(paths_)),
      hosts_(load_hosts(paths_, state_.url)),
      access_(std::make_unique<Access>(load_download_login(paths_).needed)),
      waits_(std::make_unique<Waits>()),
      throttle_(std::make_unique<Throttle>(paths_)),
      activity_(std::make_unique<Activity>()),
      store_(paths_.store()),
      fetcher_(store_, downloads_, *hosts_),
      peers_(std::make_shared<Peers>(paths_, *throttle_, [this](bool on) { fetcher_.prefer_wire_form(on); })),
      downloads_(web_and_peers(*this), changed_) {
  const auto in_play = [this] { return throttle_->state().makes_way(); };
  store_.make_way_while(in_play);
  downloads_.make_way_while(in_play);
}

Install::~Install() {
  const bool failed = std::ranges::any_of(hosts_->all(), [](const Host& host) { return host.failures > 0; });
  if (failed || downloads_.figures().downloaded > 0) save_measures(paths_.own(kMeasuresFile), *hosts_);
}

InstallState Install::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void Install::change_state(const std::function<void(InstallState&)>& change) {
  const std::lock_guard saving(save_mutex_);
  InstallState next = state();
  change(next);
  next.daemon = os::own_path();
  if (next == state()) return;
  save(paths_, next);
  if (next.url != origin().url) hosts_->list(next.url, load_delivery(paths_).mirrors);
  const std::lock_guard lock(mutex_);
  state_ = std::move(next);
}

Origin Install::origin() const {
  const std::lock_guard lock(mutex_);
  return {state_.url, state_.ca};
}

std::shared_ptr<OpenRelease> Install::open(const Hash& layout) const {
  return std::make_shared<OpenRelease>(paths_, layout, store_.reader());
}

Install::Completion Install::completion() const {
  const std::lock_guard lock(mutex_);
  // Stand-ins are stored too, so only a count may say that everything is here.
  const uint64_t estimate = counted_.present + fetcher_.stored_bytes() - stored_when_counted_;
  return {counted_.size, counted_.present == counted_.size ? counted_.size : std::min(estimate, counted_.size - 1)};
}

void Install::set_completion(Completion counted) {
  {
    const std::lock_guard lock(mutex_);
    counted_ = counted;
    stored_when_counted_ = fetcher_.stored_bytes();
  }
  changed_();
}

}  // namespace sprout::downloader
