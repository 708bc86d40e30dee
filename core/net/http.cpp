#include "core/net/http.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/net/tls.hpp"

namespace sprout::net {
namespace {

constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 15;
constexpr long kStallBytesPerSecond = 200;
constexpr long kBufferSize = 256L * 1024;

template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

std::optional<std::string> url_part(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return std::nullopt;
  return Owned<char, &curl_free>(text).get();
}

Owned<CURLU, &curl_url_cleanup> parse_url(const std::string& text) {
  Owned<CURLU, &curl_url_cleanup> url(curl_url());
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) url.reset();
  return url;
}

}  // namespace

struct Http::Handles {
  Owned<CURLM, &curl_multi_cleanup> multi;
  std::array<Owned<CURLSH, &curl_share_cleanup>, 2> lanes;
};

class Http::Transfer {
 public:
  Transfer(Handles& handles, Get get, OnBytes on_bytes, OnEnd on_end)
      : multi_(handles.multi.get()), get_(std::move(get)), on_bytes_(std::move(on_bytes)), on_end_(std::move(on_end)) {
    // Without a scheme libcurl would guess one, and take the object's folder for a host.
    if (parse_url(get_.url)) set(CURLOPT_URL, get_.url.c_str());
    set(CURLOPT_SHARE, handles.lanes.at(static_cast<size_t>(get_.lane)).get());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_REDIR_PROTOCOLS_STR, get_.url.starts_with("https") ? "https" : "http,https");
    set(CURLOPT_FOLLOWLOCATION, 1L);
    set(CURLOPT_MAXREDIRS, 8L);
    // Under HTTP/2 a cancelled stream keeps sending whatever its window allows, ahead of an urgent one.
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_USERAGENT, "Sprout");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, kStallBytesPerSecond);
    set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
    set(CURLOPT_BUFFERSIZE, kBufferSize);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, &Transfer::on_write);
    set(CURLOPT_WRITEDATA, this);
    if (is_ranged()) set(CURLOPT_RANGE, fmt::format("{}-{}", get_.range.begin, get_.range.end - 1).c_str());
    if (get_.past_caches) {
      headers_.reset(curl_slist_append(curl_slist_append(nullptr, "Cache-Control: no-cache"), "Pragma: no-cache"));
      set(CURLOPT_HTTPHEADER, headers_.get());
    }
    configure_tls(easy_.get(), get_.ca);
    curl_multi_add_handle(multi_, easy_.get());
  }
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  bool owns(const CURL* easy) const { return easy == easy_.get(); }

  void finish(CURLcode code) {
    try {
      if (code == CURLE_OK && !position_) begin();
      if (!outcome_.error) check_end(code);
    } catch (const Error& error) {
      outcome_.error = error;
    }
    outcome_.retry_after = std::chrono::seconds(std::min<curl_off_t>(info<curl_off_t>(CURLINFO_RETRY_AFTER), 86400));
    if (const time_t date = curl_getdate(header("Date").c_str(), nullptr); date > 0) outcome_.server_time = date;
    on_end_(outcome_);
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }
  template <class T>
  T info(CURLINFO what) const {
    T value{};
    curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }
  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(easy_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }
  bool is_ranged() const { return get_.range != kWholeFile; }
  [[noreturn]] void refuse(Fault fault, std::string_view cause) const {
    fail(fault, "cannot download {}: {}", public_part(get_.url), cause);
  }

  // Judges the reply by its headers, and finds which byte of the object its body starts with.
  void begin() {
    const auto status = info<long>(CURLINFO_RESPONSE_CODE);
    const std::string answer = fmt::format("the server answered HTTP {}", status);
    if (status == 404 || status == 410) refuse(Fault::not_found, answer + ", not found");
    if (status == 416) refuse(Fault::corrupt, answer + ", so its copy is too short");
    if (status == 408 || status == 429 || status >= 500) refuse(Fault::network, answer);
    if (status != 200 && status != 206) refuse(Fault::io, answer);
    uint64_t first = 0;
    if (status == 206) {
      const std::string range = header("Content-Range");
      const char* digits = range.data() + std::min(range.find(' ') + 1, range.size());
      if (std::from_chars(digits, range.data() + range.size(), first).ec != std::errc() || first > get_.range.begin) {
        refuse(Fault::network, "the server sent another range than was asked for");
      }
    } else if (const auto length = info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
               is_ranged() && length >= 0 && static_cast<uint64_t>(length) < get_.range.end) {
      refuse(Fault::corrupt, "the reply is not that file; sign in to the network if it asks for that");
    }
    position_ = first;
  }

  // Returns false to cut off a server that sends more than was asked for.
  bool take(ByteView bytes) {
    if (!position_) begin();
    const Range sent{*position_, *position_ + bytes.size()};
    const Range kept{std::max(sent.begin, get_.range.begin), std::min(sent.end, get_.range.end)};
    position_ = sent.end;
    if (kept.begin < kept.end) on_bytes_(bytes.substr(kept.begin - sent.begin, kept.size()));
    return sent.end <= get_.range.end;
  }

  void check_end(CURLcode code) const {
    if (is_ranged() ? position_ >= get_.range.end : code == CURLE_OK) return;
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

  CURLM* multi_;
  Get get_;
  OnBytes on_bytes_;
  OnEnd on_end_;
  Owned<curl_slist, &curl_slist_free_all> headers_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  Owned<CURL, &curl_easy_cleanup> easy_{curl_easy_init()};
  std::optional<uint64_t> position_;  // in the object, of the body's next byte
  Outcome outcome_;
};

Http::Http() : handles_(std::make_unique<Handles>()) {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) fail(Fault::io, "cannot start libcurl: {}", curl_easy_strerror(started));
  handles_->multi.reset(curl_multi_init());
  curl_multi_setopt(handles_->multi.get(), CURLMOPT_MAXCONNECTS, 8L);
  for (auto& lane : handles_->lanes) {
    lane.reset(curl_share_init());
    curl_share_setopt(lane.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    curl_share_setopt(lane.get(), CURLSHOPT_SHARE, CURL_LOCK_DATA_SSL_SESSION);
  }
}

Http::~Http() = default;

void Http::start(uint64_t id, const Get& get, OnBytes on_bytes, OnEnd on_end) {
  transfers_[id] = std::make_unique<Transfer>(*handles_, get, std::move(on_bytes), std::move(on_end));
}

void Http::abort(uint64_t id) { transfers_.erase(id); }

void Http::poll(std::optional<Clock::time_point> deadline) {
  CURLM* multi = handles_->multi.get();
  const int64_t limit =
      deadline ? std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now()).count() : INT32_MAX;
  curl_multi_poll(multi, nullptr, 0, static_cast<int>(std::clamp<int64_t>(limit, 0, INT32_MAX)), nullptr);
  int count = 0;
  curl_multi_perform(multi, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
    const auto ended =
        std::ranges::find_if(transfers_, [&](auto& item) { return item.second->owns(message->easy_handle); });
    transfers_.extract(ended).mapped()->finish(message->data.result);
  }
}

void Http::wake() { curl_multi_wakeup(handles_->multi.get()); }

std::string check_repo_url(const std::string& url) {
  const auto parsed = parse_url(url);
  const std::string scheme = parsed ? url_part(parsed.get(), CURLUPART_SCHEME).value_or("") : "";
  if (scheme != "http" && scheme != "https") {
    fail(Fault::invalid,
         "the repo's address must be an http:// or https:// URL, with %20 for a space; "
         "'sprout-ops serve' serves a folder");
  }
  if (url_part(parsed.get(), CURLUPART_QUERY) || url_part(parsed.get(), CURLUPART_FRAGMENT)) {
    fail(Fault::invalid, "the repo's address may hold no '?' or '#'; write them in a name as %3F and %23");
  }
  std::string tidy = url_part(parsed.get(), CURLUPART_URL).value_or(url);
  tidy.resize(tidy.find_last_not_of('/') + 1);
  return tidy;
}

std::string public_part(const std::string& url) {
  const auto parsed = parse_url(url);
  if (!parsed) return "the address";
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    curl_url_set(parsed.get(), part, nullptr, 0);
  }
  return url_part(parsed.get(), CURLUPART_URL).value_or("the address");
}

}  // namespace sprout::net
