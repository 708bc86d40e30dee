#pragma once

#include <curl/curl.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "core/error.hpp"

// What every user of libcurl needs.
namespace sprout::net {

template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

inline void start_curl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) fail(Fault::io, "cannot start libcurl: {}", curl_easy_strerror(started));
}

template <class T>
T info(CURL* transfer, CURLINFO what) {
  T value{};
  curl_easy_getinfo(transfer, what, &value);
  return value;
}

// Headers to send, each "Name: value". They must outlive the transfer that is given them.
class HeaderList {
 public:
  void add(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) list_.reset(curl_slist_append(list_.release(), line.c_str()));
  }
  curl_slist* get() const { return list_.get(); }

 private:
  Owned<curl_slist, &curl_slist_free_all> list_;
};

// Empty if the last reply had none.
inline std::string reply_header(CURL* transfer, const char* name) {
  curl_header* found = nullptr;
  return curl_easy_header(transfer, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

// The last reply's Retry-After. A date counts from the server's own, as this computer's clock may be wrong.
inline std::chrono::seconds asked_rest(CURL* transfer) {
  const auto seconds = info<curl_off_t>(transfer, CURLINFO_RETRY_AFTER);
  const time_t until = curl_getdate(reply_header(transfer, "Retry-After").c_str(), nullptr);
  const time_t now = curl_getdate(reply_header(transfer, "Date").c_str(), nullptr);
  return std::chrono::seconds(std::clamp<curl_off_t>(until > 0 && now > 0 ? until - now : seconds, 0, 86400));
}

}  // namespace sprout::net
