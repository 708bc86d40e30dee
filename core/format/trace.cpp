#include "core/format/trace.hpp"

#include <algorithm>

#include "core/format/json.hpp"

namespace sprout {
namespace {

constexpr int kFormat = 1;
constexpr std::array<std::string_view, 3> kUseNames = {"read", "lookup", "list"};

TraceEvent decode_event(const Json& json) {
  for (size_t use = 0; use < kUseNames.size(); ++use) {
    const auto path = json.find(kUseNames[use]);
    if (path == json.end()) continue;
    TraceEvent event{json.at("ms").get<int64_t>(), static_cast<Use>(use), path->get<std::string>()};
    if (event.use != Use::read) return event;
    const auto bounded = [&](const char* field) {
      const auto value = json.at(field).get<uint64_t>();
      if (value > kMaxFileSize) fail(Fault::invalid, "'{}' is out of range", field);
      return value;
    };
    event.range = {bounded("offset"), bounded("offset") + bounded("length")};
    event.file_size = bounded("size");
    return event;
  }
  fail(Fault::invalid, "expected 'read', 'lookup' or 'list'");
}

}  // namespace

Bytes encode_trace_header(int64_t started) { return to_text({{"sprout_trace", kFormat}, {"started", started}}) + '\n'; }

int64_t decode_trace_header(ByteView text, std::string_view name) {
  const Json header = Json::parse(text.substr(0, text.find('\n')), nullptr, false);
  if (!header.is_object() || !header.value("sprout_trace", Json()).is_number() ||
      !header.value("started", Json()).is_number()) {
    fail(Fault::invalid, "{}:1: this is not a UTF-8 trace; record one with 'sprout play --record'", name);
  }
  if (header["sprout_trace"] > kFormat) fail(Fault::version, "{} is in a format that needs a newer Sprout", name);
  return header["started"].get<int64_t>();
}

Bytes encode(const TraceEvent& event) {
  Json json = {{"ms", event.time}, {kUseNames.at(static_cast<size_t>(event.use)), event.path}};
  if (event.use == Use::read) {
    json.update({{"offset", event.range.begin}, {"length", event.range.size()}, {"size", event.file_size}});
  }
  return to_text(json) + '\n';
}

std::vector<TraceEvent> decode_trace(ByteView text, std::string_view name) {
  decode_trace_header(text, name);
  std::vector<TraceEvent> events;
  size_t number = 1;
  for (size_t end = text.find('\n'); end != ByteView::npos;) {
    text.remove_prefix(end + 1);
    end = text.find('\n');
    ++number;
    const ByteView line = text.substr(0, end);
    if (line.find_first_not_of(" \t\r") == ByteView::npos) continue;
    if (end == ByteView::npos && !Json::accept(line)) break;
    try {
      events.push_back(decode_event(Json::parse(line)));
    } catch (const std::exception& error) {
      fail(Fault::invalid, "{}:{}: {}", name, number, error.what());
    }
  }
  std::ranges::stable_sort(events, {}, &TraceEvent::time);
  return events;
}

}  // namespace sprout
