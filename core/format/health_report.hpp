#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What a player's install tells the studio (docs/hosting.md), as the query of a request that lands in an access log.
namespace sprout {

inline constexpr size_t kMaxMissedFiles = 5;
inline constexpr size_t kMaxMissedPathSize = 200;

struct HealthReport {
  enum class Event : uint8_t { install, update, play };

  Event event = Event::play;
  std::string channel;
  std::string release;  // the version that was played, or that was to be installed
  std::string platform;
  std::string result;  // "ok"; for play "crash" or "error"; otherwise the kind of failure
  // Of play.
  uint64_t waits = 0;
  uint64_t waited = 0;              // milliseconds
  std::vector<std::string> missed;  // the release's files that were waited for longest

  bool operator==(const HealthReport&) const = default;
};

// Two leading digits, so that no figure tells one session from another.
uint64_t coarse(uint64_t figure);

// It needs no percent sign, which some logs escape again and some do not.
std::string encode_query(const HealthReport& report);
bool is_health_query(std::string_view query);
// Empty unless it is a whole and well-formed report. Anyone can send one, so the paths may be any bytes.
std::optional<HealthReport> decode_health_query(std::string_view query);

}  // namespace sprout
