#include "server_tools/repo/s3_client.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <thread>

#include "core/crypto/sha256.hpp"
#include "core/limits.hpp"
#include "core/net/backoff.hpp"
#include "core/net/curl.hpp"
#include "core/net/tls.hpp"
#include "core/printable.hpp"
#include "server_tools/repo/s3_xml.hpp"

namespace sprout::ops {
namespace {

constexpr long kConnectSeconds = 10;
constexpr long kStallSeconds = 30;
constexpr std::chrono::minutes kPatienceWithLoad{5};  // S3 takes a while to scale up

// As a signature needs it: all but the unreserved characters and those `kept`.
std::string escape(std::string_view text, std::string_view kept = "") {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 128 && std::isalnum(byte) != 0) || c == '-' || c == '_' || c == '.' || c == '~';
    escaped += plain || kept.find(c) != std::string_view::npos ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

// libcurl signs the query as it is given, so it is sorted here.
std::string url_of(const S3Settings& settings, const S3Request& request) {
  std::string url = settings.bucket_url + '/';
  if (!request.object.empty()) url += escape(settings.prefix + request.object, "/");
  char separator = '?';
  for (const auto& [name, value] : request.query) {
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, escape(value));
  }
  return url;
}

std::string code_of(const S3Reply& reply) { return reply.status >= 300 ? parse_s3_error(reply.body).code : ""; }

bool is_overload(const S3Reply& reply) { return reply.status == 429 || code_of(reply) == "SlowDown"; }

bool is_passing(const S3Reply& reply) {
  constexpr std::array<long, 5> kStatuses = {0, 307, 408, 409, 429};
  // These come with status 400, for an upload that was cut or garbled on its way.
  constexpr std::array<std::string_view, 4> kCodes = {"RequestTimeout", "IncompleteBody", "BadDigest",
                                                      "XAmzContentSHA256Mismatch"};
  return std::ranges::count(kStatuses, reply.status) > 0 || (reply.status >= 500 && reply.status != 501) ||
         std::ranges::count(kCodes, code_of(reply)) > 0;
}

// S3 may fail after it has sent status 200. Then the body is an error, or a listing that breaks off.
bool failed_late(const S3Request& request, const S3Reply& reply) {
  if (reply.status != 200 || (request.method == "GET" && !request.object.empty())) return false;
  const auto has = [&](std::string_view tag) { return reply.body.find(tag) != Bytes::npos; };
  return !parse_s3_error(reply.body).code.empty() || (has("<ListBucketResult") && !has("</ListBucketResult>"));
}

bool is_answer(const S3Reply& reply) {
  if (reply.status == 404) return code_of(reply) != "NoSuchBucket";
  return reply.status / 100 == 2 || reply.status == 412 || reply.status == 416;
}

std::string remedy_for(const S3Reply& reply, const S3Settings& settings) {
  const std::string code = code_of(reply);
  if (reply.status == 0) return "check the network, AWS_ENDPOINT_URL and AWS_REGION, and run it again";
  if (!reply.region.empty() && reply.region != settings.region) return "set AWS_REGION to " + reply.region;
  if (is_passing(reply)) return "run it again later";
  if (reply.status / 100 == 3 || code == "AuthorizationHeaderMalformed") return "check AWS_REGION and AWS_ENDPOINT_URL";
  if (code == "NoSuchBucket") return "make the bucket first, or check its name";
  if (code == "InvalidAccessKeyId") return "check AWS_ACCESS_KEY_ID, and AWS_SESSION_TOKEN if the key is temporary";
  if (code == "SignatureDoesNotMatch") return "check AWS_SECRET_ACCESS_KEY";
  if (code.find("Token") != std::string::npos) return "get new credentials, with their AWS_SESSION_TOKEN";
  if (code == "RequestTimeTooSkewed") return "correct this machine's clock";
  if (reply.status == 403) return "check the credentials, and that they may list, get and put objects (gc: delete too)";
  return "check that AWS_ENDPOINT_URL names an S3 server that has conditional writes";
}

}  // namespace

class S3Client::Connection {
 public:
  explicit Connection(const S3Settings& settings) : settings_(settings) {}

  S3Reply perform(const S3Request& request, const std::string& body_hash) {
    S3Reply reply;
    const net::HeaderList headers = header_list(request, body_hash);
    prepare(request);
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_WRITEFUNCTION, &append);
    set(CURLOPT_WRITEDATA, &reply.body);
    const CURLcode code = curl_easy_perform(easy_.get());
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
      fail(Fault::untrusted, "the certificate of {} was refused; if it is a private one, name it in AWS_CA_BUNDLE",
           settings_.bucket_url);
    }
    if (code != CURLE_OK) return {.body = curl_easy_strerror(code)};
    reply.status = net::info<long>(easy_.get(), CURLINFO_RESPONSE_CODE);
    const auto length = net::info<curl_off_t>(easy_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
    reply.length = static_cast<uint64_t>(std::max<curl_off_t>(length, 0));
    reply.etag = net::reply_header(easy_.get(), "ETag");
    reply.region = net::reply_header(easy_.get(), "x-amz-bucket-region");
    reply.retry_after = net::asked_rest(easy_.get());
    if (failed_late(request, reply)) reply.status = 500;
    return reply;
  }

 private:
  template <class T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  // Redirects are not followed, so the credentials go to no other host.
  void prepare(const S3Request& request) {
    curl_easy_reset(easy_.get());
    set(CURLOPT_URL, url_of(settings_, request).c_str());
    set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", settings_.region).c_str());
    set(CURLOPT_USERNAME, settings_.key_id.c_str());
    set(CURLOPT_PASSWORD, settings_.secret.c_str());
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_USERAGENT, "Sprout");
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    set(CURLOPT_LOW_SPEED_TIME, kStallSeconds);
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    if (request.method == "HEAD") set(CURLOPT_NOBODY, 1L);
    if (request.method == "PUT") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
    }
    net::configure_tls(easy_.get(), settings_.ca);
  }

  net::HeaderList header_list(const S3Request& request, const std::string& hash) const {
    net::HeaderList list;
    list.add({"x-amz-content-sha256: " + hash});
    list.add(request.headers);
    if (!settings_.session_token.empty()) list.add({"x-amz-security-token: " + settings_.session_token});
    return list;
  }

  static size_t append(char* data, size_t /*one*/, size_t size, Bytes* body) {
    if (body->size() + size > kMaxPackSize) return CURL_WRITEFUNC_ERROR;
    body->append(data, size);
    return size;
  }

  const S3Settings& settings_;
  net::Owned<CURL, &curl_easy_cleanup> easy_{curl_easy_init()};
};

S3Client::S3Client(S3Settings settings) : settings_(std::move(settings)) { net::start_curl(); }

S3Client::~S3Client() = default;

S3Reply S3Client::send(const S3Request& request) const {
  std::unique_ptr<Connection> connection;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    connection = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!connection) connection = std::make_unique<Connection>(settings_);

  const std::string body_hash = sha256(request.body).hex();
  net::Backoff backoff(std::random_device{}());
  S3Reply reply = connection->perform(request, body_hash);
  const auto tries_again = [&, patient_until = Clock::now() + kPatienceWithLoad] {
    // The time of an attempt is not counted, as one upload may take minutes.
    const Clock::time_point now = Clock::now();
    return backoff.failed(now, now, reply.retry_after) ||
           (is_overload(reply) && now < patient_until && backoff.failed(now, now, reply.retry_after));
  };
  while (is_passing(reply) && tries_again()) {
    const bool unclear = reply.repeated || reply.status == 0 || (reply.status >= 500 && reply.status != 503);
    std::this_thread::sleep_until(backoff.resume());
    reply = connection->perform(request, body_hash);
    reply.repeated = unclear;
  }
  if (!is_answer(reply) && !is_passing(reply) && request.method == "HEAD") {
    // Only a body names the cause.
    const S3Reply told = connection->perform({"GET", request.object, {}, {"Range: bytes=0-0"}}, body_hash);
    if (told.status == reply.status) reply = told;
  }
  if (!is_answer(reply)) refuse(request, reply);
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(connection));
  return reply;
}

void S3Client::refuse(const S3Request& request, const S3Reply& reply) const {
  const S3Error error = parse_s3_error(reply.body);
  std::string cause = reply.status == 0 ? reply.body : fmt::format("HTTP {}", reply.status);
  if (!error.code.empty()) cause += fmt::format(", {}", error.code);
  const auto quoted = [&](const std::string& secret) {
    return !secret.empty() && error.message.find(secret) != std::string::npos;
  };
  if (!error.message.empty() && !quoted(settings_.secret) && !quoted(settings_.session_token)) {
    cause += fmt::format(" ({})", error.message.substr(0, 300));
  }
  fail(is_passing(reply) ? Fault::network : Fault::io, "cannot {} {}/{}{}: {}; {}",
       request.object.empty() ? "list" : request.method, settings_.bucket_url, settings_.prefix, request.object,
       printable(cause), printable(remedy_for(reply, settings_)));
}

}  // namespace sprout::ops
