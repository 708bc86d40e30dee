#include "core/net/http.hpp"

#include <algorithm>
#include <array>

#include "core/net/byteranges.hpp"
#include "core/net/connections.hpp"
#include "core/net/line.hpp"
#include "core/net/tls.hpp"
#include "core/net/tokens.hpp"
#include "core/net/url.hpp"

namespace sprout::net {
namespace {

using OnBytes = Http::OnBytes;
using OnEnd = Http::OnEnd;

constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 15;
constexpr long kStallBytesPerSecond = 200;
constexpr long kBufferSize = 128L * 1024;
constexpr int64_t kLongestSleepMs = 250;
constexpr long kMaxRedirects = 8;
constexpr size_t kMaxRedirectPage = 16'000;  // read to its end, to keep the connection

}  // namespace

struct Handles {
  Owned<CURLM, &curl_multi_cleanup> multi;
  Connections connections;
  Line* line = nullptr;
};

class Transfer {
 public:
  // `url` is the request's own, or where `redirects` have led.
  Transfer(Handles& handles, Get get, OnBytes on_bytes, OnEnd on_end, const std::string& url, long redirects)
      : handles_(handles),
        get_(std::move(get)),
        on_bytes_(std::move(on_bytes)),
        on_end_(std::move(on_end)),
        url_(url),
        redirects_(redirects),
        lease_(handles.connections.take(get_.lane, get_.batch)) {
    address();
    set(CURLOPT_SHARE, lease_->share.get());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, handles.connections.http_version());
    set(CURLOPT_PIPEWAIT, get_.batch != 0 ? 1L : 0L);
    set(CURLOPT_NOBODY, get_.headers_only ? 1L : 0L);
    set(CURLOPT_USERAGENT, "Sprout");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // or aborting would wait for a name server that does not answer
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, kStallBytesPerSecond);
    set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
    set(CURLOPT_BUFFERSIZE, kBufferSize);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_write);
    set(CURLOPT_WRITEDATA, this);
    if (is_ranged()) set(CURLOPT_RANGE, range_list().c_str());
    if (get_.past_caches) send({"Cache-Control: no-cache", "Pragma: no-cache"});
    send(get_.headers);
    configure_tls(easy_.get(), get_.ca);
    if (handles.line != nullptr) passage_.emplace(*handles.line, easy_.get(), get_.lane);
    curl_multi_add_handle(handles_.multi.get(), easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() {
    // Cancelling an HTTP/2 stream would leave all that the server has buffered still coming.
    set(CURLOPT_FORBID_REUSE, 1L);
    curl_multi_remove_handle(handles_.multi.get(), easy_.get());
  }

  bool owns(const CURL* easy) const { return easy == easy_.get(); }

  // Returns the transfer that takes over after a redirect, if any.
  std::unique_ptr<Transfer> finish(CURLcode code) {
    handles_.connections.ended(lease_, code, info<long>(easy_.get(), CURLINFO_NUM_CONNECTS));
    try {
      if (is_redirect())
        return std::make_unique<Transfer>(handles_, get_, on_bytes_, on_end_, target(), redirects_ + 1);
      if (code == CURLE_OK && !position_) begin();
      if (!outcome_.error) check_end(code);
    } catch (const Error& error) {
      outcome_.error = error;
    }
    outcome_.retry_after = asked_rest(easy_.get());
    if (const time_t date = curl_getdate(header("Date").c_str(), nullptr); date > 0) outcome_.server_time = date;
    outcome_.status = static_cast<int>(status());
    for (const std::string& name : get_.noted) outcome_.noted[name] = whole_header(name.c_str());
    if (passage_) passage_->complete(outcome_);
    on_end_(outcome_);
    return nullptr;
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }
  long status() const { return info<long>(easy_.get(), CURLINFO_RESPONSE_CODE); }
  std::string header(const char* name) const { return reply_header(easy_.get(), name); }
  bool is_ranged() const { return get_.range != kWholeFile; }
  [[noreturn]] void refuse(Fault fault, std::string_view cause) const {
    fail(fault, "cannot download {}: {}", public_part(get_.url), cause);
  }

  Range last_range() const { return get_.more.empty() ? get_.range : get_.more.back(); }

  std::string range_list() const {
    std::string list = fmt::format("{}-{}", get_.range.begin, get_.range.end - 1);
    for (const Range& range : get_.more) list += fmt::format(",{}-{}", range.begin, range.end - 1);
    return list;
  }

  // One that may be repeated, as a list.
  std::string whole_header(const char* name) const {
    std::string text;
    curl_header* found = nullptr;
    for (size_t i = 0; curl_easy_header(easy_.get(), name, i, CURLH_HEADER, -1, &found) == CURLHE_OK; ++i)
      text.append(i > 0 ? ", " : "").append(found->value);
    return text;
  }

  void send(const std::vector<std::string>& headers) {
    headers_.add(headers);
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void address() {
    Url url(url_);
    if (const Token* token = get_.tokens ? get_.tokens->find(url_) : nullptr) {
      const std::optional<std::string> query = url.part(CURLUPART_QUERY);
      if (!token->query.empty()) url.set(CURLUPART_QUERY, (query ? *query + '&' + token->query : token->query).c_str());
      send(token->headers);
      // Only there may it be plain HTTP, which a proxy could read.
      if (url.is_loopback()) set(CURLOPT_NOPROXY, "*");
    }
    // Without a scheme libcurl would guess one, and take the object's folder for a host.
    if (url) set(CURLOPT_URL, url.text().c_str());
  }

  // libcurl would take a token in a header along to any host, and read an endless page to its end.
  bool is_redirect() const { return status() / 100 == 3 && !header("Location").empty(); }

  std::string target() const {
    if (redirects_ == kMaxRedirects) refuse(Fault::network, "the server redirects without end");
    Url url(url_);
    const bool secure = url.part(CURLUPART_SCHEME) == "https";
    url.set(CURLUPART_URL, header("Location").c_str(), CURLU_URLENCODE | CURLU_ALLOW_SPACE);
    if (!url.is_web() || (secure && url.part(CURLUPART_SCHEME) != "https"))
      refuse(Fault::network, "the server redirects to an address that is not as secure");
    try {
      return get_.tokens ? get_.tokens->follow(url.text()) : url.text();
    } catch (const Error& error) {
      refuse(error.fault(), error.what());
    }
  }

  // Judges the reply by its headers, and finds which byte of the object its body starts with.
  void begin() {
    const long status = this->status();
    const std::string answer = fmt::format("the server answered HTTP {}", status);
    if (status == 404 || status == 410) refuse(Fault::not_found, answer + ", not found");
    if (status == 416) refuse(Fault::corrupt, answer + ", so its copy is too short");
    if (status == 408 || status == 429 || status >= 500) refuse(Fault::network, answer);
    if (status != 200 && status != 206) refuse(Fault::io, answer);
    if (info<long>(easy_.get(), CURLINFO_HTTP_VERSION) == CURL_HTTP_VERSION_2_0) outcome_.batching = Batching::streams;
    uint64_t first = 0;
    if (status == 206 && !get_.more.empty() && ByteRanges::is_named_by(header("Content-Type"))) {
      parts_.emplace();
      outcome_.batching = Batching::ranges;
    } else if (status == 206) {
      const std::optional<Range> range = parse_content_range(header("Content-Range"));
      if (!range) refuse_range();
      first = range->begin;
    } else if (!get_.more.empty()) {
      refuse_range();
    } else if (const auto length = info<curl_off_t>(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
               is_ranged() && length >= 0 && static_cast<uint64_t>(length) < get_.range.end) {
      refuse(Fault::corrupt, "the reply is not that file; sign in to the network if it asks for that");
    }
    if (status == 200 && get_.range.begin > 0) outcome_.batching = Batching::no_ranges;
    position_ = first;
  }

  [[noreturn]] void refuse_range() {
    outcome_.batching = Batching::none;
    refuse(Fault::network, "the server sent another range than was asked for");
  }

  // Passes on what is wanted of these bytes of the object.
  void deliver(uint64_t offset, ByteView bytes) {
    // Parts that went backwards could go on for ever.
    if (offset < *position_) refuse_range();
    position_ = offset + bytes.size();
    while (wanted_.size() > 0 && wanted_.begin < *position_) {
      if (wanted_.begin < offset) refuse_range();
      const ByteView part = bytes.substr(wanted_.begin - offset, wanted_.size());
      wanted_.begin += part.size();
      if (wanted_.size() == 0 && next_range_ < get_.more.size()) wanted_ = get_.more[next_range_++];
      on_bytes_(part);
    }
  }

  // Returns false to cut off a server that sends more than was asked for.
  bool take(ByteView bytes) {
    if (passage_ && !is_redirect()) passage_->took(bytes.size());
    if (!position_ && is_redirect()) return (skipped_ += bytes.size()) <= kMaxRedirectPage;
    if (!position_) begin();
    if (!parts_) {
      deliver(*position_, bytes);
    } else if (!parts_->feed(bytes, [&](uint64_t offset, ByteView part) { deliver(offset, part); })) {
      refuse_range();
    }
    return *position_ <= last_range().end;
  }

  void check_end(CURLcode code) {
    if (is_ranged() && !get_.headers_only ? wanted_.size() == 0 : code == CURLE_OK) return;
    if (code == CURLE_OK && parts_) refuse_range();
    if (code == CURLE_OK) refuse(Fault::network, "the reply ended early");
    std::string cause = detail_.data();
    // libcurl quotes a mistyped proxy whole, with its password.
    if (cause.empty() || cause.find('@') != std::string::npos) cause = curl_easy_strerror(code);
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      refuse(Fault::untrusted, fmt::format("the server's certificate was refused ({})", cause));
    }
    refuse(code == CURLE_OPERATION_TIMEDOUT ? Fault::timeout : Fault::network, cause);
  }

  static size_t on_write(char* data, size_t /*one*/, size_t size, Transfer* self) {
    try {
      return self->take({data, size}) ? size : CURL_WRITEFUNC_ERROR;
    } catch (const std::exception& error) {
      self->outcome_.error = as_error(error);
      return CURL_WRITEFUNC_ERROR;
    }
  }

  Handles& handles_;
  Get get_;
  OnBytes on_bytes_;
  OnEnd on_end_;
  std::string url_;
  long redirects_;
  Connections::Lease lease_;
  size_t skipped_ = 0;
  HeaderList headers_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Owned<CURL, &curl_easy_cleanup> easy_{curl_easy_init()};
  std::optional<Line::Passage> passage_;
  std::optional<uint64_t> position_;  // in the object, of the body's next byte
  std::optional<ByteRanges> parts_;
  Range wanted_ = get_.range;  // what is left of the range that is next
  size_t next_range_ = 0;
  Outcome outcome_;
};

class Http::Client : public Handles {
 public:
  std::map<uint64_t, std::unique_ptr<Transfer>> transfers;
  bool just_ended = false;
};

Http::Http() : client_(std::make_unique<Client>()) {
  start_curl();
  client_->multi.reset(curl_multi_init());
  curl_multi_setopt(client_->multi.get(), CURLMOPT_MAXCONNECTS, 8L);
  curl_multi_setopt(client_->multi.get(), CURLMOPT_MAX_HOST_CONNECTIONS, Connections::kOfABatch);
}

Http::~Http() = default;

void Http::start(uint64_t id, const Get& get, OnBytes on_bytes, OnEnd on_end) {
  client_->line = line_;
  client_->transfers[id] =
      std::make_unique<Transfer>(*client_, get, std::move(on_bytes), std::move(on_end), get.url, 0);
}

void Http::abort(uint64_t id) { client_->transfers.erase(id); }

void Http::poll(std::optional<Clock::time_point> deadline) {
  CURLM* multi = client_->multi.get();
  const int64_t limit =
      deadline ? std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now()).count() : INT32_MAX;
  // libcurl 7.88 may lose the timer of a request that has waited for a connection, and then sleeps on.
  const int64_t longest = client_->transfers.empty() ? INT32_MAX : client_->just_ended ? 0 : kLongestSleepMs;
  client_->just_ended = false;
  curl_multi_poll(multi, nullptr, 0, static_cast<int>(std::clamp<int64_t>(limit, 0, longest)), nullptr);
  int count = 0;
  curl_multi_perform(multi, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
    const auto ended =
        std::ranges::find_if(client_->transfers, [&](auto& item) { return item.second->owns(message->easy_handle); });
    const auto node = client_->transfers.extract(ended);
    client_->just_ended = true;
    if (auto next = node.mapped()->finish(message->data.result)) client_->transfers[node.key()] = std::move(next);
  }
}

void Http::wake() { curl_multi_wakeup(client_->multi.get()); }

}  // namespace sprout::net
