#include "server_tools/repo/s3_repo.hpp"

#include <algorithm>

#include "core/format/release.hpp"
#include "core/os/temporary_folder.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

constexpr const char* kIfAbsent = "If-None-Match: *";
constexpr const char* kProbeObject = ".probe";
constexpr size_t kWorthAsking = 100'000;  // bytes that cost more to send in vain than a request does

bool succeeded(const S3Reply& reply) { return reply.status / 100 == 2; }

}  // namespace

S3Repo::S3Repo(std::string address, S3Settings settings)
    : address_(std::move(address)), scratch_(os::temporary_folder()), client_(std::move(settings)), cache_(scratch_) {}

std::optional<Bytes> S3Repo::read(const std::string& object) const {
  S3Reply reply = client_.send({"GET", object});
  return succeeded(reply) ? std::optional(std::move(reply.body)) : std::nullopt;
}

Bytes S3Repo::read_range(const std::string& object, Range range) const {
  if (range.size() == 0) return {};
  S3Reply reply = client_.send({"GET", object, {}, {fmt::format("Range: bytes={}-{}", range.begin, range.end - 1)}});
  if (reply.status == 404) fail(Fault::not_found, "{} is missing; restore it from a backup", join(address_, object));
  if (reply.status == 200) reply.body.erase(0, range.begin);
  if (!succeeded(reply) || reply.body.size() < range.size()) {
    fail(Fault::corrupt, "{} is cut short; restore it from a backup, or delete it and publish again",
         join(address_, object));
  }
  reply.body.resize(range.size());
  return std::move(reply.body);
}

S3Page S3Repo::list_all(const std::string& folder, std::map<std::string, std::string> query) const {
  const std::string prefix = client_.prefix() + (folder.empty() ? "" : folder + '/');
  query.insert({{"list-type", "2"}, {"prefix", prefix}});
  S3Page all;
  do {
    const S3Page page = parse_s3_page(client_.send({"GET", "", query}).body);
    for (const auto& [key, size] : page.objects) {
      // Consoles mark a folder with an empty object.
      if (!key.starts_with(prefix) || key.ends_with('/') || name_of(key).starts_with('.')) continue;
      all.objects.push_back({key.substr(client_.prefix().size()), size});
    }
    for (const std::string& key : page.folders) all.folders.push_back(key.substr(0, key.size() - 1));
    query["continuation-token"] = page.next;
  } while (!query["continuation-token"].empty());
  return all;
}

std::vector<std::string> S3Repo::list(const std::string& folder) const {
  const S3Page all = list_all(folder, {{"delimiter", "/"}});
  std::vector<std::string> names;
  names.reserve(all.objects.size() + all.folders.size());
  for (const StoredObject& object : all.objects) names.emplace_back(name_of(object.name));
  for (const std::string& below : all.folders) names.emplace_back(name_of(below));
  std::ranges::sort(names);
  return names;
}

std::vector<StoredObject> S3Repo::inventory(const std::string& folder) const { return list_all(folder, {}).objects; }

std::optional<uint64_t> S3Repo::size_of(const std::string& object) const {
  const S3Reply reply = client_.send({"HEAD", object});
  return succeeded(reply) ? std::optional(reply.length) : std::nullopt;
}

S3Reply S3Repo::put(const std::string& object, ByteView bytes, const std::string& condition) const {
  return client_.send({"PUT",
                       object,
                       {},
                       {"Content-Type: application/octet-stream", "Cache-Control: " + cache_control(object), condition},
                       bytes});
}

bool S3Repo::write_once(const std::string& object, ByteView bytes) {
  if (bytes.size() > kWorthAsking && size_of(object)) return false;
  require_conditional_writes();
  const S3Reply reply = put(object, bytes, kIfAbsent);
  if (reply.status == 404) fail(Fault::io, "{} takes no objects; check AWS_ENDPOINT_URL and the bucket", address_);
  return succeeded(reply);
}

// NOLINTNEXTLINE(bugprone-exception-escape): it is no std::swap
bool S3Repo::swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) {
  require_conditional_writes();
  std::string condition = kIfAbsent;
  if (expected) {
    const S3Reply present = client_.send({"GET", object});
    if (!succeeded(present) || present.body != *expected) return false;
    condition = "If-Match: " + present.etag;
  }
  const S3Reply reply = put(object, bytes, condition);
  if (succeeded(reply)) return true;
  // An attempt whose answer was lost may itself be what the next one ran into.
  if (read(object) == bytes) return true;
  if (!reply.repeated) return false;
  fail(Fault::busy, "the connection failed while {} was written, and someone else changed it too; look at it first",
       join(address_, object));
}

void S3Repo::remove(const std::string& object) { client_.send({"DELETE", object}); }

// A server that ignored the conditions would lose one of two racing changes, and say nothing.
void S3Repo::require_conditional_writes() {
  const std::lock_guard lock(probing_);
  if (probed_) return;
  const auto refuses = [&](const char* condition) { return put(kProbeObject, "", condition).status == 412; };
  // The first attempt may be what makes the object.
  const bool exists = refuses(kIfAbsent);
  probed_ = (exists || refuses(kIfAbsent)) && refuses("If-Match: \"00000000000000000000000000000000\"");
  if (!probed_) {
    fail(Fault::invalid,
         "the server of {} ignores If-Match or If-None-Match, so racing publishers would lose changes; "
         "update it, or publish to a folder and copy that, channels/ last",
         address_);
  }
}

}  // namespace sprout::ops
