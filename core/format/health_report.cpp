#include "core/format/health_report.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

constexpr std::string_view kStart = "sprout-health=1&";
constexpr std::string_view kEnd = "&end=1";  // shows that no log has cut it short
constexpr std::array<std::string_view, 3> kEvents = {"install", "update", "play"};
constexpr uint64_t kLargestFigure = 1'000'000'000;

[[noreturn]] void refuse() { fail(Fault::corrupt, "the report is malformed"); }

// Some servers take a plus for a space, and no name has a star.
std::string swapped(std::string name, char from, char to) {
  std::ranges::replace(name, from, to);
  return name;
}

std::string read_name(std::string_view text) {
  std::string name = swapped(std::string(text), '*', '+');
  check_object_name("name", name);
  return name;
}

uint64_t read_figure(std::string_view text) {
  uint64_t figure = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), figure);
  if (error != std::errc() || end != text.data() + text.size() || figure > kLargestFigure) refuse();
  return coarse(figure);
}

void read_field(std::string_view name, std::string_view value, HealthReport& report) {
  if (name == "event") {
    const auto event = static_cast<size_t>(std::ranges::find(kEvents, value) - kEvents.begin());
    if (event == kEvents.size()) refuse();
    report.event = static_cast<HealthReport::Event>(event);
  }
  if (name == "channel") report.channel = read_name(value);
  if (name == "release") report.release = read_name(value);
  if (name == "platform") report.platform = read_name(value);
  if (name == "result") report.result = read_name(value);
  if (name == "waits") report.waits = read_figure(value);
  if (name == "waited") report.waited = read_figure(value);
  if (name == "missed") {
    if (report.missed.size() == kMaxMissedFiles || value.size() > 2 * kMaxMissedPathSize) refuse();
    report.missed.push_back(from_hex(value));
  }
}

}  // namespace

uint64_t coarse(uint64_t figure) {
  uint64_t unit = 1;
  while (figure / unit >= 100) unit *= 10;
  return (figure + unit / 2) / unit * unit;
}

std::string encode_query(const HealthReport& report) {
  std::string query = fmt::format("{}event={}&channel={}&release={}&platform={}&result={}", kStart,
                                  kEvents.at(static_cast<size_t>(report.event)), swapped(report.channel, '+', '*'),
                                  swapped(report.release, '+', '*'), report.platform, report.result);
  if (report.event == HealthReport::Event::play) {
    query += fmt::format("&waits={}&waited={}", coarse(report.waits), coarse(std::min(report.waited, kLargestFigure)));
  }
  for (const std::string& path : report.missed) query += "&missed=" + to_hex(path);
  return query.append(kEnd);
}

bool is_health_query(std::string_view query) { return query.starts_with(kStart); }

std::optional<HealthReport> decode_health_query(std::string_view query) {
  if (!is_health_query(query) || !query.ends_with(kEnd) || query.find("&event=") == std::string_view::npos)
    return std::nullopt;
  HealthReport report;
  try {
    while (!query.empty()) {
      const std::string_view field = query.substr(0, query.find('&'));
      query.remove_prefix(std::min(field.size() + 1, query.size()));
      const size_t equals = field.find('=');
      if (equals == std::string_view::npos) refuse();
      read_field(field.substr(0, equals), field.substr(equals + 1), report);
    }
  } catch (const Error&) {
    return std::nullopt;
  }
  if (report.release.empty() || report.result.empty()) return std::nullopt;
  return report;
}

}  // namespace sprout
