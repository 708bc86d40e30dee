#include "server_tools/verify_url/checks.hpp"

#include "core/net/tokens.hpp"
#include "core/path.hpp"
#include "server_tools/repo/channels.hpp"
#include "server_tools/verify_url/cache_rule.hpp"

namespace sprout::ops {
namespace {

constexpr int64_t kChannelLifetime = 60;  // seconds; a rollback is to arrive within them
constexpr int64_t kPackLifetime = 86'400;
constexpr uint64_t kSampleSize = 4096;

std::optional<int64_t> lifetime(Site::Reply& reply) { return shared_lifetime(reply.noted["Cache-Control"]); }

std::string cache_header(Site::Reply& reply) {
  const std::string& header = reply.noted["Cache-Control"];
  return header.empty() ? "no Cache-Control" : fmt::format("'Cache-Control: {}'", header);
}

bool is_encoded(Site::Reply& reply) {
  const std::string& encoding = reply.noted["Content-Encoding"];
  return !encoding.empty() && fold(encoding) != "identity";
}

// Returns whether its bytes are worth comparing.
bool check_arrival(Site& site, const std::string& object, Site::Reply& reply) {
  if (!is_encoded(reply) || reply.status / 100 != 2) return site.served(reply);
  site.problem("encoded",
               fmt::format("{} comes with 'Content-Encoding: {}', which players cannot read; turn compression "
                           "off (nginx: gzip off; gzip_static off), and upload without that header",
                           object, reply.noted["Content-Encoding"]));
  return false;
}

std::string describe_copy(const Bytes& bytes, const std::string& name) {
  try {
    return fmt::format("number {}", open_signed(bytes, name, "").channel.sequence);
  } catch (const Error&) {
    return "not a soundly signed channel of that name";
  }
}

void check_freshness(Site& site, const Repo& repo, const std::string& name, Site::Reply& reply) {
  const std::string object = channel_object(name);
  const Bytes current = repo.read(object).value_or("");
  if (reply.body == current) return;
  const std::string found = fmt::format("{} is {}, while the repo's is {}", object, describe_copy(reply.body, name),
                                        describe_copy(current, name));
  net::Get past_caches = site.request(object);
  past_caches.past_caches = true;
  if (const auto allowed = lifetime(reply);
      allowed > 0 && allowed <= kChannelLifetime && unix_time() <= read_channel(repo, name).channel.issued + *allowed) {
    site.warning("settling", fmt::format("{}; caches may keep it for {} s, so verify again then", found, *allowed));
  } else if (!reply.noted["Age"].empty() || site.get(past_caches).body == current) {
    site.problem("stale", found +
                              "; a cache holds it, so purge it, and let the CDN keep channels/ for at most 60 s "
                              "(nginx: proxy_cache_valid; CloudFront: minimum TTL 0)");
  } else {
    site.problem("lagging",
                 found + "; copy the repo there again, with channels/ last, or purge channels/ from its cache");
  }
}

void check_compression(Site& site, net::Get request) {
  request.headers = {"Accept-Encoding: gzip, br, zstd"};
  if (Site::Reply reply = site.get(request); is_encoded(reply)) {
    site.warning("compresses",
                 "it compresses packs when asked to, and a CDN or proxy that asks then breaks ranges; "
                 "turn that off (nginx: gzip off)");
  }
}

void check_missing(Site& site) {
  Site::Reply reply = site.get(site.request(pack_object(PackId::from(random_bytes(sizeof(PackId))))));
  if (reply.status == 200) {
    site.warning("catch-all",
                 "it answers 200 for a pack that does not exist; let it answer 404 (nginx: try_files $uri =404)");
  } else if (lifetime(reply) > kChannelLifetime) {
    site.warning("cached 404",
                 fmt::format("a missing pack comes with {}, so caches would hide it after it is uploaded; "
                             "send that header only with files (nginx: add_header without 'always')",
                             cache_header(reply)));
  }
}

}  // namespace

void check_channel(Site& site, const Repo& repo, const std::string& name) {
  const std::string object = channel_object(name);
  Site::Reply reply = site.get(site.request(object));
  if (reply.is_refusal()) site.close();
  if (!check_arrival(site, object, reply)) return;
  if (lifetime(reply).value_or(INT64_MAX) > kChannelLifetime) {
    site.problem("channel cached", fmt::format("{} comes with {}, so a cache may hold back updates and rollbacks; send "
                                               "'Cache-Control: {}' for channels/ (nginx: add_header)",
                                               object, cache_header(reply), cache_control(object)));
  }
  check_freshness(site, repo, name, reply);
}

void check_object(Site& site, const std::string& object, Range range, ByteView expected) {
  Site::Reply reply = site.get(site.request(object, range));
  if (!check_arrival(site, object, reply)) return;
  if (reply.body != expected) {
    site.problem("differs", object +
                                " differs from the repo's; copy it there again as binary, purge it from the CDN, "
                                "and turn off whatever rewrites replies");
  }
  if (lifetime(reply).value_or(0) < kPackLifetime) {
    site.warning("uncached", fmt::format("{} comes with {}, so the origin may send it again and again; send "
                                         "'Cache-Control: {}' for all but channels/",
                                         object, cache_header(reply), cache_control(object)));
  }
}

void check_manners(Site& site, const std::string& pack, uint64_t size) {
  net::Get request = site.request(pack, {1, std::min(size, kSampleSize)});
  Site::Reply reply = site.get(request);
  if (reply.error || is_encoded(reply)) return;  // check_object tells of those
  if (reply.status != 206) {
    site.problem("ranges",
                 "it ignores Range, so each small read downloads its pack from the start; allow ranges "
                 "(nginx: no 'max_ranges 0', and as a cache 'slice' or 'proxy_force_ranges on')");
  }
  if (fold(reply.noted["Connection"]) == "close") {
    site.warning("closes",
                 "it closes each connection, so every wait includes a new handshake; turn keep-alive on (nginx: "
                 "keepalive_timeout)");
  }
  check_compression(site, request);
  check_missing(site);
  if (!request.tokens || request.tokens->find(request.url) == nullptr) return;
  request.tokens = nullptr;
  if (!site.get(request).error)
    site.warning("public", "it serves packs without the token too; let the CDN check it before it looks in its cache");
}

}  // namespace sprout::ops
