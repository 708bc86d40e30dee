#include "server_tools/verify_url/site.hpp"

#include "core/limits.hpp"
#include "core/path.hpp"

namespace sprout::ops {
namespace {

constexpr std::chrono::seconds kBaseLimit{30};
constexpr uint64_t kSlowestRate = 20'000;  // bytes a second

}  // namespace

net::Get Site::request(const std::string& object, Range range) const {
  net::Get get = base_;
  get.url = object.empty() ? base_.url : join(base_.url, object);
  get.range = range;
  get.noted = {"Cache-Control", "Content-Encoding", "Connection", "Age"};
  return get;
}

Site::Reply Site::get(const net::Get& request) {
  const uint64_t size = request.range == kWholeFile ? 0 : request.range.size();
  Reply reply;
  for (int attempt = 0; attempt == 0 || (attempt == 1 && reply.is_passing()); ++attempt) {
    reply = {};
    bool ended = false;
    const auto take = [&](ByteView bytes) {
      reply.body += bytes;
      if (reply.body.size() > kMaxPackSize) fail(Fault::corrupt, "{} never ends", net::public_part(request.url));
    };
    http_.start(0, request, take, [&](const net::Outcome& outcome) {
      static_cast<net::Outcome&>(reply) = outcome;
      ended = true;
    });
    const Clock::time_point deadline = Clock::now() + kBaseLimit + std::chrono::seconds(size / kSlowestRate);
    while (!ended && Clock::now() < deadline) http_.poll(deadline);
    http_.abort(0);
    if (!ended) reply.error = Error(Fault::timeout, fmt::format("{} trickles", net::public_part(request.url)));
  }
  return reply;
}

bool Site::served(const Reply& reply) {
  if (!reply.error) return true;
  std::string_view remedy = "see the server's error log";
  if (reply.status == 0) remedy = "check the address, and that the server is up; --ca trusts another certificate";
  if (reply.error->fault() == Fault::not_found)
    remedy = "check the address and the server's root, or copy the repo there again, with channels/ last";
  if (reply.error->fault() == Fault::corrupt) remedy = "copy it there again, and purge it from the CDN";
  if (reply.is_refusal()) {
    remedy =
        "copy it there if it is missing, and let everyone read it; for a private CDN, put the login program's answer "
        "in SPROUT_ACCESS";
  }
  problem(std::string(remedy), fmt::format("{}; {}", reply.error->what(), remedy));
  if (reply.status == 0) close();
  return false;
}

void Site::tell(std::vector<std::string>& list, const std::string& kind, const std::string& text) {
  const auto [told, added] = told_.try_emplace(kind, Told{&list, list.size()});
  if (added) {
    list.push_back(fmt::format("{}: {}", net::public_part(url()), text));
  } else {
    ++told->second.more;
  }
}

void Site::problem(const std::string& kind, const std::string& text) { tell(findings_.problems, kind, text); }

void Site::warning(const std::string& kind, const std::string& text) { tell(findings_.warnings, kind, text); }

void Site::sum_up() {
  for (const auto& [kind, told] : told_) {
    if (told.more > 0) told.list->at(told.index) += fmt::format(" (and {} more like it)", told.more);
  }
}

}  // namespace sprout::ops
