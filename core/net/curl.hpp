#pragma once

#include <curl/curl.h>

#include <memory>
#include <string>

#include "core/error.hpp"

// What every user of libcurl needs.
namespace sprout::net {

template <class T, auto Free>
using Owned = std::unique_ptr<T, std::integral_constant<decltype(Free), Free>>;

inline void start_curl() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (started != CURLE_OK) fail(Fault::io, "cannot start libcurl: {}", curl_easy_strerror(started));
}

// Empty if the last reply had none.
inline std::string reply_header(CURL* transfer, const char* name) {
  curl_header* found = nullptr;
  return curl_easy_header(transfer, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

}  // namespace sprout::net
