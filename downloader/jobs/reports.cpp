#include "downloader/jobs/reports.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/split.hpp>

#include "core/files.hpp"
#include "core/format/delivery.hpp"
#include "core/format/health_report.hpp"
#include "core/log/log.hpp"
#include "core/os/process.hpp"
#include "downloader/health/waits.hpp"
#include "downloader/jobs/jobs.hpp"

namespace sprout::downloader {
namespace {

constexpr std::chrono::seconds kSendLimit{2};
constexpr size_t kMaxQueued = 20;

std::string queue_path(const InstallPaths& paths) { return paths.own("unsent-reports.txt"); }

// Where reports go; empty for nowhere.
std::string destination(const InstallPaths& paths) {
  return load_settings(paths).reports.value_or(false) ? load_delivery(paths).reports : "";
}

// Shows `edit` the queries that are yet to be sent, oldest first.
void change_queue(const InstallPaths& paths, const std::function<void(std::vector<std::string>&)>& edit) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  try {
    const std::optional<Bytes> before = read_file_if_exists(queue_path(paths));
    std::vector<std::string> queue;
    if (!destination(paths).empty()) {
      boost::split(queue, before.value_or(""), [](char c) { return c == '\n'; });
      std::erase_if(queue, [](const std::string& line) { return !decode_health_query(line); });
      edit(queue);
    }
    if (queue.size() > kMaxQueued) queue.erase(queue.begin(), queue.end() - kMaxQueued);
    const Bytes after = fmt::format("{}", fmt::join(queue, "\n"));
    if (after != before.value_or(""))
      after.empty() ? os::remove(queue_path(paths)) : replace_file(queue_path(paths), after);
  } catch (const Error& error) {
    log_error("in reporting: {}", error.what());
  }
}

void queue_report(Install& install, HealthReport report) {
  report.channel = install.state().channel;
  report.release = split_build_name(report.release).version;
  report.platform = os::platform();
  change_queue(install.paths(), [&](std::vector<std::string>& queue) { queue.push_back(encode_query(report)); });
}

// Any answer will do, as the request is in the log by then. It carries no token.
bool deliver(net::Http& http, const net::Get& get, Clock::time_point deadline) {
  std::optional<int> status;
  http.start(
      0, get, [](ByteView) { fail(Fault::cancelled, "the reply is of no interest"); },
      [&](const net::Outcome& outcome) { status = outcome.status; });
  while (!status && Clock::now() < deadline) http.poll(deadline);
  return status.value_or(0) != 0;
}

std::string name_of(Fault fault) {
  switch (fault) {
    case Fault::network:
    case Fault::timeout:
      return "network";
    case Fault::not_found:
      return "not-found";
    case Fault::no_space:
      return "no-space";
    case Fault::corrupt:
      return "damaged";
    case Fault::untrusted:
      return "untrusted";
    case Fault::busy:
      return "busy";
    case Fault::io:
      return "io";
    default:
      return "other";
  }
}

// Only the manifest's own spelling of a path leaves the machine, never what a game asked for.
std::vector<std::string> longest_missed(Install& install, const OpenRelease& release, const Waits::Tally& tally) {
  std::multimap<Clock::duration, std::string, std::greater<>> longest;
  for (const auto& [path, time] : tally.paths) longest.emplace(time, path);
  const Manifest manifest = release.manifest(install.store().reader().page_loader());
  std::vector<std::string> missed;
  for (const auto& [time, path] : longest) {
    if (missed.size() == kMaxMissedFiles) break;
    try {
      const std::optional<Entry> entry = manifest.find(path);
      if (entry && entry->path().size() <= kMaxMissedPathSize) missed.push_back(entry->path());
    } catch (const PageMissing&) {  // the wait for it never ended
    }
  }
  return missed;
}

}  // namespace

void report_change(Job& job, const ReleaseRef& target, const std::function<void()>& change) {
  const std::optional<InstalledRelease> current = job.install().state().current;
  if (current && current->ref.release == target.release) return change();
  HealthReport report{.event = current ? HealthReport::Event::update : HealthReport::Event::install,
                      .release = target.version,
                      .result = "ok"};
  try {
    change();
  } catch (const Error& error) {
    report.result = name_of(error.fault());
    if (error.fault() != Fault::cancelled) queue_report(job.install(), report);
    throw;
  }
  queue_report(job.install(), report);
}

void send_reports(Job& job) {
  Install& install = job.install();
  change_queue(install.paths(), [&](std::vector<std::string>& queue) {
    if (load_settings(install.paths()).metered) return;  // they wait for a free line
    const Clock::time_point deadline = Clock::now() + kSendLimit;
    const std::string url = destination(install.paths());
    net::Http http;
    while (
        !queue.empty() &&
        deliver(http, {.url = url + '?' + queue.front(), .ca = install.origin().ca, .past_caches = true}, deadline)) {
      queue.erase(queue.begin());
    }
  });
}

Json report_job(Job& job) {
  Install& install = job.install();
  const std::shared_ptr<OpenRelease> release = install.open(job.arguments().at("layout").get<Hash>());
  const Waits::Tally tally = install.waits().take(release->ref().layout);
  queue_report(install,
               {.release = release->ref().version,
                .result = job.arguments().at("result"),
                .waits = tally.count,
                .waited = static_cast<uint64_t>(std::chrono::ceil<std::chrono::milliseconds>(tally.time).count()),
                .missed = longest_missed(install, *release, tally)});
  send_reports(job);
  return Json::object();
}

}  // namespace sprout::downloader
