#include "core/net/line.hpp"

#include <algorithm>

#include "core/net/curl.hpp"
#include "core/net/proxy.hpp"
#include "core/os/process.hpp"

namespace sprout::net {
namespace {

constexpr Seconds kUsualRoundTrip{0.05};  // where the system does not say
// A carrier also counts what libcurl does not: the headers of packets, the acknowledgements and the handshakes.
constexpr uint64_t kPayloadForEachHeaderByte = 14;
constexpr uint64_t kHandshakeBytes = 5000;

os::IpAddress address(CURL* easy, CURLINFO which) {
  const char* text = info<const char*>(easy, which);
  return os::parse_address(text != nullptr ? text : "");
}

bool is_set(const char* variable) { return !os::environment(variable).value_or("").empty(); }

}  // namespace

Line::Line(std::function<void(uint64_t)> count, std::function<std::optional<Error>()> refusal,
           std::function<uint64_t()> first_window)
    : count_(std::move(count)),
      refusal_(std::move(refusal)),
      first_window_(std::move(first_window)),
      proxied_(std::ranges::any_of(kProxyVariables, is_set)) {}

std::optional<Seconds> Line::least_round_trip() const {
  const std::lock_guard lock(mutex_);
  return background_round_trip_;
}

void Line::hold_background(uint64_t window) {
  const std::lock_guard lock(mutex_);
  for (auto& [socket, connection] : connections_) {
    if (connection.lane != Lane::background || connection.reach == Reach::loopback) continue;
    if (std::exchange(connection.held, window != 0) || window != 0) os::limit_receive_window(socket, window);
  }
}

Reach Line::answered(Lane lane, const os::IpAddress& local, const os::IpAddress& remote) {
  const std::lock_guard lock(mutex_);
  Reach reach = Reach::internet;
  const std::pair ends(local, remote);
  for (const auto& [socket, connection] : connections_) {
    if (connection.remote != remote) continue;
    reach = connection.reach;
    if (const std::optional<Seconds> seen = os::least_round_trip(socket)) {
      Seconds& least = least_.try_emplace(ends, *seen).first->second;
      least = std::min(least, *seen);
    }
  }
  if (lane != Lane::background) return reach;
  background_round_trip_ = least_.contains(ends) ? least_.at(ends) : kUsualRoundTrip;
  if (reach == Reach::loopback) background_round_trip_.reset();
  return reach;
}

struct Line::Passage::Callbacks {
  static curl_socket_t open(Passage* passage, curlsocktype /*purpose*/, curl_sockaddr* to) {
    Line& line = passage->line_;
    const os::IpAddress remote = os::address_of(&to->addr);
    const Reach reach = reach_of(remote);
    passage->refused_ = line.is_free(reach) ? std::nullopt : line.refusal_();
    const os::Socket socket = passage->refused_ ? -1 : os::open_socket(to->family, to->socktype, to->protocol);
    if (socket == -1) return CURL_SOCKET_BAD;
    const uint64_t window = passage->lane_ == Lane::background && reach != Reach::loopback ? line.first_window_() : 0;
    if (window != 0) os::limit_first_window(socket, window);
    const std::lock_guard lock(line.mutex_);
    line.connections_.insert_or_assign(socket, Connection{passage->lane_, remote, reach});
    return static_cast<curl_socket_t>(socket);
  }

  static int close(Line* line, curl_socket_t socket) {
    const std::lock_guard lock(line->mutex_);
    line->connections_.erase(static_cast<os::Socket>(socket));
    os::close_socket(static_cast<os::Socket>(socket));
    return 0;
  }
};

Line::Passage::Passage(Line& line, void* easy, Lane lane) : line_(line), easy_(easy), lane_(lane) {
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, &Callbacks::open);
  curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, this);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETFUNCTION, &Callbacks::close);
  curl_easy_setopt(easy, CURLOPT_CLOSESOCKETDATA, &line);
}

Line::Passage::~Passage() {
  const auto headers = info<long>(easy_, CURLINFO_HEADER_SIZE);
  if (headers == 0 || line_.is_free(reach_ ? *reach_ : reach_of(address(easy_, CURLINFO_PRIMARY_IP)))) return;
  const bool shook_hands = info<curl_off_t>(easy_, CURLINFO_APPCONNECT_TIME_T) > 0;
  line_.count_(static_cast<uint64_t>(headers + info<long>(easy_, CURLINFO_REQUEST_SIZE)) +
               (shook_hands ? kHandshakeBytes * static_cast<uint64_t>(info<long>(easy_, CURLINFO_NUM_CONNECTS)) : 0));
}

void Line::Passage::took(uint64_t bytes) {
  if (!reach_) reach_ = line_.answered(lane_, address(easy_, CURLINFO_LOCAL_IP), address(easy_, CURLINFO_PRIMARY_IP));
  if (line_.is_free(*reach_)) return;
  const std::optional<Error> refusal = line_.refusal_();
  line_.count_(bytes + bytes / kPayloadForEachHeaderByte);
  if (refusal) throw Error(*refusal);
}

void Line::Passage::complete(Outcome& outcome) const {
  outcome.from_lan = reach_ && line_.is_free(*reach_);
  if (refused_ && outcome.error) outcome.error = refused_;
}

}  // namespace sprout::net
