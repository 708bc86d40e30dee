#include "server_tools/repo/expiry.hpp"

#include <algorithm>

#include "core/units.hpp"

namespace sprout::ops {
namespace {

constexpr int64_t kDay = int64_t{24} * 3600;
constexpr int64_t kChannelNotice = 90 * kDay;
constexpr int64_t kGrantNotice = 120 * kDay;  // the root key has to be fetched

}  // namespace

std::vector<std::string> expiry_warnings(const std::vector<Channel>& channels, int64_t now) {
  std::vector<std::string> warnings;
  for (const Channel& channel : channels) {
    const int64_t grant_ends = channel.grants.empty() ? INT64_MAX : channel.grants.back().expires;
    if (grant_ends - now < kGrantNotice) {
      warnings.push_back(fmt::format(
          "the grant that lets the channel '{}' be signed {} on {}; run 'sprout-ops delegate' and 'sprout-ops rekey'",
          channel.name, grant_ends < now ? "ended" : "ends", format_time(grant_ends)));
    }
    if (channel.expires < grant_ends && channel.expires - now < std::min(kChannelNotice, channel.lifetime / 2)) {
      warnings.push_back(
          fmt::format("the channel '{}' {} on {}, which stops installs and updates; run 'sprout-ops renew'",
                      channel.name, channel.expires < now ? "expired" : "expires", format_time(channel.expires)));
    }
    if (const auto& next = channel.upcoming; next && next->live_at != 0 && next->live_at <= now) {
      warnings.push_back(fmt::format("{0} was due on '{1}' at {2}, and is still sealed; run 'sprout-ops promote {0}'",
                                     next->release.version, channel.name, format_time(next->live_at)));
    }
  }
  return warnings;
}

}  // namespace sprout::ops
