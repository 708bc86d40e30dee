#include "server_tools/commands/iso_time.hpp"

#include <chrono>
#include <regex>

#include "core/error.hpp"
#include "core/units.hpp"

namespace sprout::ops {

int64_t parse_time(const std::string& text) {
  using namespace std::chrono;
  const std::regex form(R"((\d{4})-(\d\d)-(\d\d)[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?)"
                        R"( ?(?:Z|UTC|([+-])([01]\d):?([0-5]\d)?))",
                        std::regex::icase);
  std::smatch parts;
  if (text.size() < 100 && std::regex_match(text, parts, form)) {
    const auto part = [&](size_t i) { return parts[i].matched ? std::stoi(parts[i]) : 0; };
    const year_month_day date = year(part(1)) / part(2) / part(3);
    const minutes zone = (hours(part(8)) + minutes(part(9))) * (parts[7] == "-" ? -1 : 1);
    const sys_seconds time = sys_days(date) + hours(part(4)) + minutes(part(5)) + seconds(part(6)) - zone;
    if (date.ok()) return time.time_since_epoch().count();
  }
  fail(Fault::invalid, "cannot read the time '{}': give its zone too, like 2030-05-01T18:00Z or 2030-05-01T20:00+02:00",
       text);
}

int64_t parse_lifetime(const std::string& text) {
  using namespace std::chrono;
  const milliseconds lifetime = parse_duration(text);
  if (lifetime < hours(1) || lifetime > days(36'500)) {
    fail(Fault::invalid, "cannot sign for '{}': give from 1h to 36500d, like 365d", text);
  }
  return duration_cast<seconds>(lifetime).count();
}

}  // namespace sprout::ops
