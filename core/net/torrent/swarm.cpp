#include "core/net/torrent/swarm.hpp"

#include <utility>  // which Boost 1.74's asio forgets
//
#include <boost/asio/post.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/session_params.hpp>
#include <libtorrent/torrent_info.hpp>
#include <random>
#include <thread>

#include "core/clock.hpp"
#include "core/net/torrent/dialler.hpp"
#include "core/net/torrent/plugins.hpp"
#include "core/net/torrent/seeds.hpp"

namespace sprout::net {
namespace {

using namespace std::chrono_literals;

constexpr auto kTimeToMeet = 100ms;
constexpr auto kActiveFor = 3s;

// A torrent that nobody holds, by which the players of one game meet on a LAN whichever packs they are at.
std::shared_ptr<Crowd> beacon_of(const std::string& repo) {
  const Torrent torrent{pack_id("beacon of " + repo), 1, std::vector<PieceHash>(1)};
  return std::make_shared<Crowd>(Crowd{.torrent = std::make_shared<Torrent>(torrent), .held = {false}, .beacon = true});
}

lt::piece_index_t index_of(uint32_t piece) { return lt::piece_index_t{static_cast<int>(piece)}; }

}  // namespace

class Swarm::Session {
 public:
  Session(Options options, PieceStore& store) : options_(std::move(options)), beacon_(beacon_of(options_.repo)) {
    roster.id = std::mt19937_64(std::random_device{}())() >> 1 | 1;
    lt::session_params params(settings_for(options_), {});
    params.ip_filter = filter();
    params.disk_io_constructor = [this, &store](lt::io_context& network, const auto&, auto&) {
      return make_disk(network, roster, store);
    };
    session_.emplace(std::move(params));
    handle_ = *session_;
    session_->set_peer_class_filter(classes_);
    network_ = &session_->get_context();
    const uint16_t port = session_->listen_port();
    if (port == 0) fail(Fault::busy, "cannot listen for peers on port {}; it may be in use", options_.port);
    std::unique_lock lock(roster.mutex);
    roster.port = port;
    lock.unlock();
    if (options_.discovery.lan) add(beacon_);
    ticker_ = std::jthread([this](const std::stop_token& stop) {
      while (sleep_unless_stopped(1s, stop)) post([this] { tend(); });
    });
  }

  ~Session() { seeds_.stop(); }

  const Options& options() const { return options_; }

  void add(const std::shared_ptr<Crowd>& crowd) {
    const std::lock_guard adding(adding_);
    const Torrent& torrent = *crowd->torrent;
    remove(torrent.pack);
    lt::add_torrent_params params;
    const Bytes file = "d4:info" + encode_info(torrent) + 'e';
    params.ti = std::make_shared<lt::torrent_info>(lt::span<const char>(file), lt::from_span);
    params.save_path = "/";  // unused
    params.flags = lt::torrent_flags::apply_ip_filter | lt::torrent_flags::disable_pex;
    params.max_connections = options_.dedicated ? -1 : 2 * Dialler::most_peers(*crowd);
    params.piece_priorities.resize(torrent.pieces(), lt::dont_download);
    params.have_pieces.resize(static_cast<int>(torrent.pieces()), false);
    for (uint32_t piece = 0; piece < torrent.pieces(); ++piece) {
      if (crowd->held[piece]) params.have_pieces.set_bit(index_of(piece));
    }
    if (!crowd->beacon) {
      params.flags |= lt::torrent_flags::disable_lsd;
      params.trackers = trackers_for(options_);
    }
    params.extensions.emplace_back([this, crowd](const lt::torrent_handle& handle, lt::client_data_t) {
      handles_[crowd.get()] = handle;
      return make_links(roster, crowd, events_for(crowd));
    });
    std::unique_lock lock(roster.mutex);
    roster.crowds[torrent.pack] = crowd;
    lock.unlock();
    joined_[torrent.pack] = session_->add_torrent(std::move(params));
  }

  void leave(const PackId& pack) {
    const std::lock_guard adding(adding_);
    remove(pack);
  }

  void limit(const Limits& limits) {
    session_->apply_settings(settings_for(limits));
    const std::lock_guard lock(roster.mutex);
    roster.make_way = limits.make_way;
    roster.download_cap = limits.download;
  }

  // Runs `work` on the network's thread, unless the crowd's torrent is gone by then.
  void with_torrent(const std::shared_ptr<Crowd>& crowd, std::function<void(const lt::torrent_handle&)> work) {
    post([this, crowd, work = std::move(work)] {
      if (const auto found = handles_.find(crowd.get()); found != handles_.end()) work(found->second);
    });
  }

  void tell_links(const std::shared_ptr<Crowd>& crowd, Intent intent) {
    post([crowd, intent = std::move(intent)] {
      for (const std::shared_ptr<Link>& link : std::list(crowd->links)) link->tell(intent);
    });
  }

  void activate(const std::shared_ptr<Crowd>& crowd) {
    with_torrent(crowd, [crowd](const lt::torrent_handle& torrent) {
      crowd->seed_calls.clear();
      torrent.force_reannounce();
    });
    redial(crowd);
  }

  // Neighbours may not have answered yet.
  bool is_new() const { return options_.discovery.lan && Clock::now() < opened_ + kTimeToMeet; }

  Roster roster;

 private:
  // What libtorrent throws there would end the session.
  void post(std::function<void()> work) {
    boost::asio::post(*network_, [work = std::move(work)] {
      try {
        work();
      } catch (const std::exception&) {  // the origin makes up for it
      }
    });
  }

  void remove(const PackId& pack) {
    const auto joined = joined_.extract(pack);
    if (!joined) return;
    const std::lock_guard lock(roster.mutex);
    post([this, crowd = std::move(roster.crowds.extract(pack).mapped())] { handles_.erase(crowd.get()); });
    session_->remove_torrent(joined.mapped());
  }

  lt::ip_filter filter() const {
    const std::lock_guard lock(roster.mutex);
    return filter_for(options_, roster.liars);
  }

  LinkEvents events_for(const std::shared_ptr<Crowd>& crowd) {
    LinkEvents events;
    events.heard_on_lan = [this, crowd](const lt::address& address, uint16_t port) {
      with_torrent(crowd, [=, this](const auto& torrent) { dialler_.dial(*crowd, torrent, {address, port}); });
    };
    events.heard_from_tracker = [this, crowd](const lt::address& address, uint16_t port) {
      with_torrent(crowd, [=, this](const auto& torrent) { dialler_.note(torrent, {address, port}); });
      const std::lock_guard lock(roster.mutex);
      if (crowd->own.active && !std::exchange(crowd->dial_pending, true)) redial(crowd);
    };
    events.met_neighbour = [this] { post([this] { tend(); }); };
    events.caught_liar = [this] { post([this] { handle_.set_ip_filter(filter()); }); };
    events.is_lan = [this](const lt::address& address) { return is_lan(classes_, address); };
    return events;
  }

  void redial(const std::shared_ptr<Crowd>& crowd) {
    with_torrent(crowd, [this, crowd](const lt::torrent_handle& torrent) {
      for (const lt::tcp::endpoint& seed : seeds_.addresses()) dialler_.dial_seed(*crowd, torrent, seed);
      dialler_.dial_others(*crowd, torrent, *beacon_);
      const std::lock_guard lock(roster.mutex);
      crowd->dial_pending = false;
    });
  }

  void tend() {
    for (const std::shared_ptr<Crowd>& crowd : roster.all()) {
      const std::lock_guard lock(roster.mutex);
      if (!crowd->own.active) continue;
      Clock::now() < crowd->pursued + kActiveFor ? redial(crowd) : tell_links(crowd, crowd->own = {});
    }
  }

  Options options_;
  Clock::time_point opened_ = Clock::now();
  lt::ip_filter classes_ = peer_classes(options_.lan);
  std::shared_ptr<Crowd> beacon_;
  Seeds seeds_{seeds_for(options_), [this] { post([this] { tend(); }); }};
  std::mutex adding_;
  std::map<PackId, lt::torrent_handle> joined_;  // under `adding_`
  // The network thread's own.
  std::map<const Crowd*, lt::torrent_handle> handles_;
  Dialler dialler_{classes_, filter_for(options_, {})};
  // Unlike `session_`, these may be used while it ends.
  lt::session_handle handle_;
  lt::io_context* network_ = nullptr;
  std::optional<lt::session> session_;  // its end waits for its thread, which uses all of the above
  std::jthread ticker_;
};

Swarm::Swarm(Options options, PieceStore& store) try : session_(std::make_unique<Session>(std::move(options), store)) {
} catch (const boost::system::system_error& error) {
  fail(Fault::network, "cannot start sharing: {}", error.what());
}

Swarm::~Swarm() = default;

const Swarm::Options& Swarm::options() const { return session_->options(); }
uint16_t Swarm::port() const { return session_->roster.port; }
PeerFigures Swarm::figures() const { return session_->roster.figures(); }
void Swarm::limit(const Limits& limits) { session_->limit(limits); }
void Swarm::leave(const PackId& pack) { session_->leave(pack); }

PeerFigures Swarm::traffic() const {
  const std::lock_guard lock(session_->roster.mutex);
  return session_->roster.traffic;
}

void Swarm::join(std::shared_ptr<const Torrent> torrent, std::vector<bool> held) {
  session_->add(std::make_shared<Crowd>(Crowd{std::move(torrent), std::move(held)}));
}

void Swarm::offer(const PackId& pack, const std::vector<uint32_t>& pieces) {
  const std::shared_ptr<Crowd> crowd = session_->roster.find(pack);
  if (!crowd) return;
  const std::lock_guard lock(session_->roster.mutex);
  for (const uint32_t piece : pieces) {
    if (piece >= crowd->held.size() || crowd->held[piece]) continue;
    crowd->held[piece] = true;
    session_->with_torrent(crowd, [piece](const lt::torrent_handle& torrent) {
      static const Bytes unread(kPieceSize, '\0');  // the disk takes no bytes of a piece that is held
      torrent.add_piece(index_of(piece), unread.data());
    });
  }
}

std::vector<PackId> Swarm::spoilt() const {
  const std::lock_guard lock(session_->roster.mutex);
  std::vector<PackId> packs;
  for (const auto& [pack, crowd] : session_->roster.crowds) {
    if (crowd->spoilt && !crowd->own.active) packs.push_back(pack);
  }
  return packs;
}

void Swarm::pursue(const PackId& pack, std::vector<uint32_t> wanted, std::vector<Pieces> claims) {
  const std::shared_ptr<Crowd> crowd = session_->roster.find(pack);
  if (!crowd) return;
  claims.resize(std::min(claims.size(), Intent::kMaxClaims));
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  const std::lock_guard lock(session_->roster.mutex);
  crowd->pursued = Clock::now();
  if (!crowd->own.active) {
    crowd->activated = crowd->pursued;
    crowd->dial_pending = true;
    session_->activate(crowd);
  }
  if (Intent intent{true, std::move(claims)}; intent != crowd->own)
    session_->tell_links(crowd, crowd->own = std::move(intent));
  std::vector<uint32_t> changed;
  std::ranges::set_symmetric_difference(crowd->wanted, wanted, std::back_inserter(changed));
  std::vector<std::pair<lt::piece_index_t, lt::download_priority_t>> priorities;
  for (const uint32_t piece : changed) {
    if (crowd->held[piece]) continue;
    priorities.emplace_back(index_of(piece),
                            std::ranges::binary_search(wanted, piece) ? lt::default_priority : lt::dont_download);
  }
  crowd->wanted = std::move(wanted);
  if (priorities.empty()) return;
  session_->with_torrent(crowd,
                         [priorities](const lt::torrent_handle& torrent) { torrent.prioritize_pieces(priorities); });
}

Survey Swarm::survey(const PackId& pack, Pieces pieces) const {
  const std::shared_ptr<Crowd> crowd = session_->roster.find(pack);
  const std::lock_guard lock(session_->roster.mutex);
  if (!crowd) return {std::vector<Survey::Piece>(pieces.end - pieces.first)};
  Survey survey = crowd->survey(session_->roster.id, pieces, Clock::now());
  survey.dialling |= session_->is_new();
  return survey;
}

}  // namespace sprout::net
