#include "launcher/play/trace_summary.hpp"

#include <algorithm>
#include <set>

#include "core/files.hpp"
#include "core/format/json.hpp"
#include "core/format/trace.hpp"
#include "core/path.hpp"

namespace sprout::launcher {
namespace {

// Not by decode_trace, which would add 25 KB to every installer. `publish` reports a damaged trace.
std::set<std::string> files_read(const std::string& trace) {
  const Bytes text = read_file(trace, kMaxTraceSize);
  std::set<std::string> files;
  for (size_t begin = 0, end = 0; begin < text.size(); begin = end + 1) {
    end = std::min(text.find('\n', begin), text.size());
    const Json event = Json::parse(ByteView(text).substr(begin, end - begin), nullptr, false);
    const auto path = event.find("read");
    if (path != event.end() && path->is_string()) files.insert(path->get<std::string>());
  }
  return files;
}

bool is_code(const std::string& path, const Launch& launch) {
  const std::string_view name = name_of(path);
  return name == name_of(launch.command.front()) || name.ends_with(".so") || name.find(".so.") != std::string::npos;
}

}  // namespace

void tell_of_trace(const std::string& path, const Launch& launch, Audience& audience) {
  if (path.empty()) return;
  const std::set<std::string> files = files_read(path);
  audience.note(fmt::format("Recorded {}: the game read {} file{}.", path, files.size(), files.size() == 1 ? "" : "s"));
  if (!std::ranges::all_of(files, [&](const std::string& file) { return is_code(file, launch); })) return;
  audience.note(fmt::format(
      "It read none of its data{}. If it looks elsewhere, point it at \"{{root}}\" with 'command' or 'env' in "
      "sprout.toml.",
      launch.mount ? " from the build" : " through libsprout; on Linux, a game without it needs 'mount = true'"));
}

}  // namespace sprout::launcher
