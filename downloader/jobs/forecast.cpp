#include "core/format/ties.hpp"
#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/named_files.hpp"
#include "downloader/schedule/backlog.hpp"
#include "downloader/sources/throttle.hpp"

namespace sprout::downloader {
namespace {

// Less than this measures the round trip, not the line.
constexpr uint64_t kBytesForARate = 32'000;

// The chunks on the way to one state, playable or complete.
class Goal {
 public:
  Goal(Install& install, NamedFiles& files) : install_(install), files_(files) {}

  void add(const Entry& entry, size_t level, Range range) {
    if (range.begin >= entry.levels.at(level).size) return;
    if (level == 0 || level + 1 < entry.level_count) urgency_ = Urgency::wanted;
    files_.locate(entry, level, range, chunks_, [this] { count(); });
  }

  Json finish() {
    count();
    return {{"own", backlog_->own()}, {"ahead", backlog_->ahead()}};
  }

 private:
  void count() {
    const Sources sources = install_.fetcher().sources(files_.steps().order(std::exchange(chunks_, {}), {}, nullptr));
    // As late as it can be, since pages may have taken a while.
    if (!backlog_) backlog_.emplace(install_.downloads().queue(files_.rank()));
    backlog_->add(sources.pieces(), {urgency_, files_.rank().priority});
  }

  Install& install_;
  NamedFiles& files_;
  Urgency urgency_ = Urgency::stand_in;  // while only coarsest stand-ins are needed
  std::vector<LocatedChunk> chunks_;
  std::optional<Backlog> backlog_;
};

bool has_finer_level(NamedFiles& files, const Entry& entry, size_t level) {
  while (level-- > 0) {
    if (files.steps().is_present(files.manifest(), entry, level)) return true;
  }
  return false;
}

uint64_t expected_rate(const Downloads::Figures& figures, const Limit& limit) {
  return figures.downloaded < kBytesForARate ? 0 : limit.and_also({std::max<uint64_t>(figures.rate, 1)}).rate;
}

}  // namespace

Json forecast_job(Job& job) {
  Install& install = job.install();
  NamedFiles files(job);
  Goal playable(install, files);
  Goal complete(install, files);
  for (const Json& need : job.arguments().at("needs")) {
    const Range range{need.at("begin").get<uint64_t>(), need.at("end").get<uint64_t>()};
    const auto enough = need.at("level").get<size_t>();
    const auto add = [&](const Entry& entry) {
      complete.add(entry, 0, kWholeFile);
      const size_t level = std::min(enough, entry.level_count - 1);
      if (has_finer_level(files, entry, level)) return true;
      playable.add(entry, level, range);
      if (level > 0) complete.add(entry, level, range);
      return true;
    };
    TieWalk ties(files.manifest());
    files.each(NamedFiles::Name::of(need), [&](const Entry& entry) {
      if (entry.kind != os::FileKind::file) return;
      entry.is_tied() && range == kWholeFile ? ties.from(entry, add) : add(entry);
    });
  }
  const Downloads::Figures figures = install.downloads().figures();
  const Limit limit = install.throttle().state().limit();
  // In this order, so that what lands meanwhile cannot leave less to complete than to play.
  Json result = {{"rate", expected_rate(figures, limit)}, {"offline", figures.offline || limit.cut}};
  result["complete"] = complete.finish();
  result["playable"] = playable.finish();
  return result;
}

}  // namespace sprout::downloader
