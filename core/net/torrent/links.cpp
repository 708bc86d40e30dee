#include <utility>  // which Boost 1.74's asio forgets
//
#include <boost/endian/conversion.hpp>
#include <libtorrent/bdecode.hpp>
#include <libtorrent/bitfield.hpp>
#include <libtorrent/entry.hpp>
#include <libtorrent/extensions.hpp>
#include <libtorrent/peer_connection.hpp>
#include <libtorrent/peer_connection_handle.hpp>
#include <libtorrent/peer_request.hpp>

#include "core/net/torrent/plugins.hpp"

namespace sprout::net {
namespace {

constexpr uint8_t kExtendedMessage = 20;  // BEP 10's
constexpr const char* kExtension = "sprout_intent";
constexpr int kOwnNumber = 40;  // by which peers name the extension to this one
constexpr int kLongestMessage = 1000;
constexpr int kIdleSeconds = 3;
constexpr uint64_t kBlockSize = 1 << 14;
constexpr uint64_t kQueuesASecond = 4;  // so a round trip of 250 ms still reaches the cap

class Connection final : public lt::peer_plugin {
 public:
  Connection(Roster& roster, std::shared_ptr<Crowd> crowd, LinkEvents events, lt::peer_connection_handle peer)
      : roster_(roster), crowd_(std::move(crowd)), events_(std::move(events)), peer_(std::move(peer)) {
    link_->address = peer_.remote().address().to_string();
    link_->outgoing = peer_.is_outgoing();
    link_->port = link_->outgoing ? peer_.remote().port() : 0;
    link_->lan = events_.is_lan(peer_.remote().address());
    link_->has.resize(crowd_->torrent->pieces());
    link_->tell = [this](const Intent& intent) { tell(intent); };
    link_->close = [this] { close(); };
    const std::lock_guard lock(roster_.mutex);
    crowd_->links.push_back(link_);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() override { forget(); }

  void on_disconnect(const lt::error_code& cause) override {
    forget();
    if (cause != lt::errors::too_many_corrupt_pieces) return;
    std::unique_lock lock(roster_.mutex);
    roster_.liars.insert(link_->address);
    lock.unlock();
    events_.caught_liar();
  }

  void add_handshake(lt::entry& handshake) override {
    const std::lock_guard lock(roster_.mutex);
    handshake["m"][kExtension] = kOwnNumber;
    handshake["sprout_id"] = static_cast<int64_t>(roster_.id);
    handshake["sprout_port"] = roster_.port;
    // Told the port, two that call each other at once would each hang up a different call.
    handshake.dict().erase("p");
  }

  bool on_extension_handshake(const lt::bdecode_node& handshake) override {
    const lt::bdecode_node numbers = handshake.dict_find_dict("m");
    if (!numbers || number_ != 0) return true;
    number_ = static_cast<uint8_t>(numbers.dict_find_int_value(kExtension));
    if (number_ == 0) return true;
    std::unique_lock lock(roster_.mutex);
    link_->id = static_cast<uint64_t>(handshake.dict_find_int_value("sprout_id"));
    if (!link_->outgoing) link_->port = static_cast<uint16_t>(handshake.dict_find_int_value("sprout_port"));
    const Intent own = crowd_->own;
    const std::shared_ptr<Link> spare = crowd_->duplicate_of(link_, roster_.id);
    lock.unlock();
    if (spare) spare->close();
    tell(own);
    if (crowd_->beacon) events_.met_neighbour();
    return true;
  }

  // Called as the message arrives, until it is whole.
  bool on_extended(int length, int number, lt::span<const char> body) override {
    if (number != kOwnNumber || length > kLongestMessage) return false;
    if (body.size() < length) return true;
    try {
      Intent intent = decode_intent({body.data(), static_cast<size_t>(length)});
      const std::lock_guard lock(roster_.mutex);
      link_->intent = std::move(intent);
      return true;
    } catch (const Error&) {
      return false;  // which hangs up
    }
  }

  // Each returns false, so that libtorrent handles the message too.
  bool on_have(lt::piece_index_t piece) override {
    if (link_->lan) count(&PeerFigures::lan_gains, kPieceSize);
    return note(static_cast<int>(piece), true);
  }
  bool on_dont_have(lt::piece_index_t piece) override { return note(static_cast<int>(piece), false); }
  bool on_bitfield(const lt::bitfield& pieces) override {
    for (int piece = 0; piece < pieces.size(); ++piece) note(piece, pieces[piece]);
    return false;
  }
  bool on_unchoke() override {
    note_choking(false);
    fit_queue_to_cap();
    return false;
  }
  bool on_have_all() override { return on_bitfield({static_cast<int>(link_->has.size()), true}); }
  bool on_piece(const lt::peer_request& block, lt::span<const char> /*bytes*/) override {
    count(link_->lan ? &PeerFigures::from_lan : &PeerFigures::from_internet, block.length);
    fit_queue_to_cap();
    return false;
  }
  void sent_payload(int bytes) override { count(link_->lan ? &PeerFigures::to_lan : &PeerFigures::to_internet, bytes); }

  // Each pack takes a connection to each peer, so one that neither side uses is closed.
  void tick() override {
    note_choking(peer_.has_peer_choked() && peer_.is_interesting());
    std::unique_lock lock(roster_.mutex);
    const bool used = crowd_->beacon || crowd_->own.active || (link_->intent && link_->intent->active);
    const bool must_yield = roster_.make_way && !link_->lan;
    note_sending(std::exchange(sent_lately_, false));
    lock.unlock();
    if (must_yield && !is_utp()) return close();
    idle_seconds_ = used || peer_.is_peer_interested() ? 0 : idle_seconds_ + 1;
    if (idle_seconds_ > kIdleSeconds) close();
  }

 private:
  void forget() {
    const std::lock_guard lock(roster_.mutex);
    crowd_->links.remove(link_);
    note_sending(false);
  }

  // Under the roster's lock.
  void note_sending(bool sending) {
    if (std::exchange(sending_, sending) != sending) sending ? ++roster_.capped_senders : --roster_.capped_senders;
  }

  // libtorrent caps only its reading, so all that it has asked for crosses the line at once, into the socket's buffer.
  void fit_queue_to_cap() {
    if (link_->lan) return;
    const std::shared_ptr<lt::peer_connection> inner = peer_.native_handle();
    if (longest_queue_ == 0) longest_queue_ = static_cast<uint64_t>(inner->max_out_request_queue());
    const std::lock_guard lock(roster_.mutex);
    note_sending(sent_lately_ = true);
    const uint64_t share = roster_.download_cap / (kQueuesASecond * kBlockSize * roster_.capped_senders) + 1;
    inner->max_out_request_queue(
        static_cast<int>(roster_.download_cap == 0 ? longest_queue_ : std::min(share, longest_queue_)));
  }

  bool is_utp() const {
    lt::peer_info info;
    peer_.get_peer_info(info);
    return static_cast<bool>(info.flags & lt::peer_info::utp_socket);
  }

  void close() { peer_.disconnect(lt::errors::timed_out_no_interest, lt::operation_t::bittorrent); }

  void tell(const Intent& intent) {
    if (number_ == 0 || peer_.is_disconnecting()) return;
    const Bytes body = encode(intent);
    BinaryWriter out;
    out.fixed(boost::endian::native_to_big(static_cast<uint32_t>(body.size() + 2)));
    out.fixed(kExtendedMessage).fixed(number_).raw(body);
    peer_.send_buffer(out.view().data(), static_cast<int>(out.view().size()));
  }

  bool note(int piece, bool has) {
    const std::lock_guard lock(roster_.mutex);
    if (static_cast<size_t>(piece) < link_->has.size()) link_->has[static_cast<size_t>(piece)] = has;
    return false;
  }

  // Every connection starts choked, so only a choke that lasts counts.
  void note_choking(bool choked) {
    const std::lock_guard lock(roster_.mutex);
    link_->choking = std::exchange(was_choked_, choked) && choked;
  }

  void count(uint64_t PeerFigures::*figure, int bytes) {
    const std::lock_guard lock(roster_.mutex);
    roster_.traffic.*figure += static_cast<uint64_t>(bytes);
  }

  Roster& roster_;
  std::shared_ptr<Crowd> crowd_;
  LinkEvents events_;
  lt::peer_connection_handle peer_;
  std::shared_ptr<Link> link_ = std::make_shared<Link>();
  uint8_t number_ = 0;  // the peer's for the extension
  int idle_seconds_ = 0;
  bool was_choked_ = false;
  bool sent_lately_ = false;    // since the last tick
  bool sending_ = false;        // it is one of the roster's capped senders
  uint64_t longest_queue_ = 0;  // the blocks that the peer lets be asked for at once
};

class Links final : public lt::torrent_plugin {
 public:
  Links(Roster& roster, std::shared_ptr<Crowd> crowd, LinkEvents events)
      : roster_(roster), crowd_(std::move(crowd)), events_(std::move(events)) {}

  std::shared_ptr<lt::peer_plugin> new_connection(const lt::peer_connection_handle& peer) override {
    return std::make_shared<Connection>(roster_, crowd_, events_, peer);
  }

  void on_add_peer(const lt::tcp::endpoint& peer, lt::peer_source_flags_t source, lt::add_peer_flags_t flags) override {
    if (flags & filtered) return;
    if (source == lt::peer_info::lsd) events_.heard_on_lan(peer.address(), peer.port());
    if (source == lt::peer_info::tracker) events_.heard_from_tracker(peer.address(), peer.port());
  }

 private:
  Roster& roster_;
  std::shared_ptr<Crowd> crowd_;
  LinkEvents events_;
};

}  // namespace

std::shared_ptr<lt::torrent_plugin> make_links(Roster& roster, std::shared_ptr<Crowd> crowd, LinkEvents events) {
  return std::make_shared<Links>(roster, std::move(crowd), std::move(events));
}

}  // namespace sprout::net
