#include <cmath>

#include "core/speed_cap.hpp"
#include "downloader/apply/engine_files.hpp"
#include "downloader/health/activity.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/switch_release.hpp"
#include "downloader/sources/throttle.hpp"
#include "downloader/upkeep/reclaim.hpp"

// The jobs of `sprout top`.
namespace sprout::downloader {
namespace {

constexpr std::array<const char*, 6> kUrgencyNames = {"blocked", "foreseen", "stand_in", "wanted", "predicted", "fill"};

const char* name_of(Urgency urgency) { return kUrgencyNames.at(static_cast<size_t>(urgency)); }
double in_seconds(Seconds time) { return std::round(time.count() * 1000) / 1000; }

std::shared_ptr<OpenRelease> open_current(const Install& install) {
  return install.open(current_release(install.paths(), install.state()).ref.layout);
}

template <class Items>
Json describe(const Items& items) {
  Json list = Json::array();
  for (const Activity::Item& item : items) {
    list.push_back({{"what", item.what},
                    {"level", item.level},
                    {"urgency", name_of(item.urgency)},
                    {"priority", to_string(item.priority)},
                    {"seconds", in_seconds(item.waited)}});
  }
  return list;
}

Json queue_by_urgency(const Downloads& downloads) {
  std::map<std::string, uint64_t> bytes;
  for (const char* name : kUrgencyNames) bytes[name] = 0;
  for (const Queued& queued : downloads.queue({Urgency::fill, Priority::on_demand}))
    bytes[name_of(queued.rank.urgency)] += queued.left;
  return bytes;
}

}  // namespace

Json describe_throttle(Install& install) {
  const Throttle::State state = install.throttle().state();
  return {
      {"in_play", state.in_play}, {"cap", state.cap}, {"throttle", state.switches.rate}, {"cut", state.switches.cut}};
}

Json top_job(Job& job) {
  Install& install = job.install();
  if (install.completion().size == 0) recount(install);
  const Install::Completion completion = install.completion();
  const std::shared_ptr<OpenRelease> release = open_current(install);
  const Downloads::Figures figures = install.downloads().figures();
  const Activity::Summary activity = install.activity().summary();
  return {{"name", release->release().name},
          {"version", release->ref().version},
          {"limits", describe_throttle(install)},
          {"link",
           {{"rate", figures.rate},
            {"downloaded", figures.downloaded},
            {"offline", figures.offline},
            {"window", install.throttle().background_window()}}},
          {"queue",
           {{"bytes", queue_by_urgency(install.downloads())},
            {"requests", activity.open},
            {"first", describe(activity.first)}}},
          {"misses",
           {{"count", activity.misses},
            {"seconds", in_seconds(activity.waited)},
            {"longest", in_seconds(activity.longest)},
            {"last", describe(activity.last_misses)}}},
          {"cache",
           {{"size", completion.size},
            {"present", completion.present},
            {"store", store_size(install)},
            {"quota", load_settings(install.paths()).quota},
            {"engine_files", engine_files_size(install.paths())}}}};
}

Json switches_job(Job& job) {
  const Limit switches{job.arguments().at("throttle").get<uint64_t>(), job.arguments().at("cut").get<bool>()};
  const std::shared_ptr<void> held = job.install().throttle().hold(switches);
  job.tell(fmt::format("Debug switches: throttle {}, network {}.", format_speed_cap(switches.rate),
                       switches.cut ? "cut" : "on"));
  while (true) job.sleep(std::chrono::hours(1));
}

Json evict_job(Job& job) {
  Install& install = job.install();
  if (install.state().mode == InstallMode::plain)
    fail(Fault::invalid, "a plain install streams nothing, so nothing can be evicted");
  const std::shared_ptr<OpenRelease> release = open_current(install);
  const auto path = job.arguments().at("path").get<std::string>();
  const auto tag = job.arguments().at("tag").get<std::string>();
  if (!tag.empty()) known_tags(release->release(), {tag});
  // What lies under a page that is not here was never read, so this needs no network.
  const Manifest manifest = release->manifest(install.store().reader().present_page_loader());
  const std::optional<Entry> top = manifest.resolve(path);
  if (!top) fail(Fault::not_found, "what is installed has no {}", path);
  const auto is_named = [&tag, folder = top->path()](const Entry& entry) {
    return is_within(entry.path(), folder) && (tag.empty() || std::ranges::count(entry.tag_list(), tag) > 0);
  };
  // First, so that a kill cannot leave the install marked as complete.
  install.change_state([](InstallState& state) { state.current->complete = false; });
  const uint64_t freed = evict(install, *release, is_named, job.stop());
  recount(install);
  return {{"evicted", freed}};
}

}  // namespace sprout::downloader
