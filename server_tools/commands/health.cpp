#include <algorithm>
#include <charconv>

#include "core/os/file.hpp"
#include "core/path.hpp"
#include "core/printable.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/health/access_log.hpp"
#include "server_tools/health/gate.hpp"
#include "server_tools/health/log_lines.hpp"
#include "server_tools/health/summary.hpp"

namespace sprout::ops {
namespace {

constexpr int kTooFewReports = 3;  // the exit code

struct Arguments {
  std::vector<std::string> logs;
  std::string channel;
  std::string release;
  std::string baseline;
  std::string crash_rate;
  std::string crash_increase;
  std::string error_rate;
  std::string update_failures;
  std::string wait;
  int min_reports = 100;
};

struct Reading {
  HealthTally tally;
  std::set<std::string> files;
  uint64_t lines = 0;
  uint64_t requests = 0;
  uint64_t reports = 0;
  uint64_t malformed = 0;
};

std::optional<double> parse_percent(std::string_view option, std::string_view text) {
  if (text.empty()) return std::nullopt;
  double percent = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), percent).ptr;
  const std::string_view unit = text.substr(static_cast<size_t>(end - text.data()));
  // Without the sign, 0.02 could mean either of two things.
  if ((unit != "%" && unit != " %") || !(percent >= 0 && percent <= 100))
    fail(Fault::invalid, "{} cannot be '{}'; give a percentage with its sign, such as 1.5%", option, printable(text));
  return percent / 100;
}

HealthLimits read_limits(const Arguments& arguments) {
  HealthLimits limits{.crash_rate = parse_percent("--max-crash-rate", arguments.crash_rate),
                      .crash_increase = parse_percent("--max-crash-increase", arguments.crash_increase),
                      .error_rate = parse_percent("--max-error-rate", arguments.error_rate),
                      .update_failures = parse_percent("--max-update-failures", arguments.update_failures),
                      .min_reports = static_cast<uint64_t>(std::max(arguments.min_reports, 1))};
  if (!arguments.wait.empty()) limits.wait = Seconds(parse_duration(arguments.wait)).count();
  if (limits.any() && arguments.release.empty()) fail(Fault::invalid, "a limit needs --release, the version to judge");
  if (!limits.any() && !arguments.release.empty())
    fail(Fault::invalid, "--release needs a limit to be judged by, such as --max-crash-rate 1%");
  if (limits.crash_increase.has_value() == arguments.baseline.empty())
    fail(Fault::invalid, "--max-crash-increase and --baseline, the version to compare with, go together");
  return limits;
}

void read_log(const std::string& path, const std::string& channel, Reading& reading) {
  AccessLog log;
  try {
    read_log_lines(path, [&](std::string_view line) {
      ++reading.lines;
      const std::optional<std::string_view> query = log.query_of(line);
      if (query) ++reading.requests;
      if (!query || !is_health_query(*query)) return;
      const std::optional<HealthReport> report = decode_health_query(*query);
      if (!report) ++reading.malformed;
      if (!report || (!channel.empty() && report->channel != channel)) return;
      ++reading.reports;
      reading.tally.add(*report);
    });
  } catch (const Error& error) {
    if (error.fault() != Fault::corrupt) throw;
    cli::tell(fmt::format("{}; the lines before that are counted.", printable(error.what())));
  }
}

void read_path(const std::string& path, const std::string& channel, Reading& reading) {
  if (path == "-") return read_log(path, channel, reading);
  // Each counts once, however many names or links lead to it.
  if (!reading.files.insert(os::absolute(path)).second) return;
  const std::optional<os::FileInfo> info = os::info_of_target(path);
  if (!info) fail(Fault::not_found, "there is no log {}", path);
  if (info->kind == os::FileKind::file) return read_log(path, channel, reading);
  if (info->kind != os::FileKind::folder) fail(Fault::invalid, "{} is not a file; pipe it in, and name it as -", path);
  std::vector<std::string> names = os::list(path);
  std::ranges::sort(names);
  for (const std::string& name : names) {
    const std::optional<os::FileInfo> inner = os::info_of_target(join(path, name));
    if (inner && inner->kind != os::FileKind::other) read_path(join(path, name), channel, reading);
  }
}

void add_verdict(const Arguments& arguments, const HealthLimits& limits, const HealthTally& tally,
                 cli::Result& result) {
  const auto of = [&](const std::string& version) {
    return tally.releases().contains(version) ? tally.releases().at(version) : ReleaseHealth();
  };
  const HealthVerdict verdict = judge_health(of(arguments.release), of(arguments.baseline), limits);
  std::string name = "passes";
  if (!verdict.shortages.empty()) std::tie(name, result.exit_code) = std::pair("undecided", kTooFewReports);
  if (!verdict.breaches.empty()) std::tie(name, result.exit_code) = std::pair("fails", 1);
  result.json["gate"] = {{"release", arguments.release},
                         {"verdict", name},
                         {"breaches", verdict.breaches},
                         {"shortages", verdict.shortages}};
  result.text += fmt::format("\n{}: {}\n", arguments.release, name);
  for (const auto* reasons : {&verdict.breaches, &verdict.shortages}) {
    for (const std::string& reason : *reasons) result.text += fmt::format("  {}\n", reason);
  }
}

cli::Result health(const Arguments& arguments) {
  const HealthLimits limits = read_limits(arguments);
  if (arguments.logs.empty()) fail(Fault::invalid, "name an access log, a folder of them, or - for standard input");
  Reading reading{HealthTally({arguments.release, arguments.baseline})};
  for (const std::string& path : arguments.logs) read_path(path, arguments.channel, reading);
  if (reading.lines > 2 && reading.requests == 0) {
    fail(Fault::invalid,
         "none of the {} lines records a request; give logs in the combined format of nginx and Apache, "
         "or CloudFront's or S3's, plain or gzipped",
         reading.lines);
  }
  cli::Result result{{{"lines", reading.lines},
                      {"reports", reading.reports},
                      {"malformed", reading.malformed},
                      {"dropped", reading.tally.dropped()},
                      {"releases", health_json(reading.tally)}},
                     fmt::format("{} reports in {} lines; {} more were malformed.\n", reading.reports, reading.lines,
                                 reading.malformed)};
  if (reading.tally.dropped() > 0)
    result.text += fmt::format("There are too many versions, so {} reports of the rarest are left out.\n",
                               reading.tally.dropped());
  result.text += reading.reports > 0
                     ? '\n' + health_text(reading.tally)
                     : "Reports need 'sprout-ops reports', players who agree, and a log that keeps queries.\n";
  if (limits.any()) add_verdict(arguments, limits, reading.tally, result);
  return result;
}

}  // namespace

void add_health(cli::Program& program) {
  const auto declare = [](cli::Command& command, Arguments& arguments) {
    command.list("LOG", arguments.logs, "Access logs, plain or gzipped; folders of them; or - for standard input")
        .text("--channel", arguments.channel, "Count only this channel's reports")
        .text("--release", arguments.release, "The version that the limits judge")
        .text("--baseline", arguments.baseline, "The version that --max-crash-increase compares it with")
        .text("--max-crash-rate", arguments.crash_rate, "Fail if more sessions crash, such as 1%")
        .text("--max-crash-increase", arguments.crash_increase,
              "Fail if the crash rate rose by more points, such as 0.5%")
        .text("--max-error-rate", arguments.error_rate, "Fail if more sessions exit with an error code, such as 1%")
        .text("--max-update-failures", arguments.update_failures, "Fail if more installs and updates fail, such as 2%")
        .text("--max-wait", arguments.wait, "Fail unless 95% of sessions wait at most this long in all, such as 5s")
        .number("--min-reports", arguments.min_reports, "With fewer than these, exit with 3 instead of judging")
        .example("sprout-ops health /var/log/nginx --release 1.5 --baseline 1.4 --max-crash-increase 0.5%");
  };
  program.add<Arguments>("health", "Compare releases by the reports in access logs", declare, health);
}

}  // namespace sprout::ops
