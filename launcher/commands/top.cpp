#include <fmt/ranges.h>

#include <cstdio>

#include "core/clock.hpp"
#include "core/os/terminal.hpp"
#include "core/speed_cap.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"
#include "launcher/session.hpp"
#include "launcher/top/console.hpp"
#include "launcher/top/view.hpp"

namespace sprout::launcher {
namespace {

constexpr size_t kReportRows = 40;
constexpr std::chrono::seconds kLineInterval{1};

struct Arguments {
  std::string folder;
  std::string throttle;
  bool cut = false;
  std::vector<std::string> evicted_paths;
  std::vector<std::string> evicted_tags;
  std::string time;
  bool once = false;
  bool json = false;
};

std::optional<uint64_t> evict(Probe& probe, const Arguments& arguments) {
  if (arguments.evicted_paths.empty() && arguments.evicted_tags.empty()) return std::nullopt;
  const auto given = [](const std::string& name) {
    if (name.empty()) fail(Fault::invalid, "what to evict is empty; name a file, folder or tag, or '.' for all");
    return name;
  };
  uint64_t bytes = 0;
  for (const std::string& path : arguments.evicted_paths) bytes += probe.evict(given(path), "");
  for (const std::string& tag : arguments.evicted_tags) bytes += probe.evict("", given(tag));
  return bytes;
}

cli::Result report(Probe& probe, std::optional<uint64_t> evicted) {
  Json seen = probe.look();
  std::vector<std::string> lines = describe_top(seen, kReportRows);
  if (evicted) {
    seen["evicted"] = *evicted;
    lines.insert(lines.begin(), describe_eviction(*evicted));
  }
  return {seen, fmt::format("{}", fmt::join(lines, "\n"))};
}

void follow(Probe& probe, Clock::time_point end, bool json, const std::stop_token& stop) {
  do {
    const Json seen = probe.look();
    const std::string line = json ? to_text(seen) : describe_top_briefly(seen);
    if (std::puts(line.c_str()) < 0 || std::fflush(stdout) != 0) fail(Fault::io, "cannot write the output");
  } while (Clock::now() < end &&
           sleep_unless_stopped(std::min<Clock::duration>(kLineInterval, end - Clock::now()), stop));
}

cli::Result top(const Arguments& arguments) {
  const std::stop_token stop = catch_interrupts().get_token();
  const Probe::Switches switches{arguments.throttle.empty() ? 0 : parse_speed_cap(arguments.throttle), arguments.cut};
  const bool timed = !arguments.time.empty();
  const auto time = std::min<std::chrono::milliseconds>(
      timed ? parse_duration(arguments.time) : std::chrono::milliseconds::max(), std::chrono::years(1));
  Probe probe(find_install(arguments.folder), stop);
  probe.set(switches);
  const std::optional<uint64_t> evicted = evict(probe, arguments);
  const bool stays = timed || switches.throttle != 0 || switches.cut;
  const bool interactive = !arguments.json && !arguments.once && !timed && os::Terminal::is_available();
  if (!stays && (evicted || !interactive)) return report(probe, evicted);
  const std::string message = evicted ? describe_eviction(*evicted) : "";
  if (!interactive && evicted) cli::tell(message);
  if (!interactive && !timed) cli::tell("The switches are on until Ctrl-C.");
  try {
    interactive ? run_console(probe, message, stop) : follow(probe, Clock::now() + time, arguments.json, stop);
  } catch (const Error&) {
    if (!stop.stop_requested()) throw;
  }
  return {};
}

}  // namespace

void add_top(cli::Program& program) {
  program.add<Arguments>(
      "top", "Watch the queue, rates, misses and cache, and throttle, cut or evict to test a game",
      [](cli::Command& command, Arguments& arguments) {
        declare_folder(command, arguments.folder)
            .text("--throttle", arguments.throttle, "Hold downloads to this rate, such as 30KB/s, while this runs")
            .flag("--cut", arguments.cut, "Fail every download, as in an outage, while this runs")
            .list("--evict", arguments.evicted_paths, "Remove a file or folder from the store; '.' for all")
            .list("--evict-tag", arguments.evicted_tags, "Remove a tag's files from the store")
            .text("--for", arguments.time, "Print a line each second for this long, such as 30s, and then end")
            .flag("--once", arguments.once, "Print one report, even on a terminal")
            .conflict("--once", "--throttle")
            .conflict("--once", "--cut")
            .conflict("--once", "--for")
            .example("sprout top ~/Games/kart --evict tracks --throttle 30KB/s");
      },
      [&program](Arguments arguments) {
        arguments.json = !program.typed("--json").empty();
        return top(arguments);
      });
}

}  // namespace sprout::launcher
