#include "downloader/apply/record_check.hpp"

#include "core/parallel.hpp"

namespace sprout::downloader {
namespace {

bool is_as_stamped(Ground& ground, const PlacedEntry& placed) try {
  const std::optional<os::FileInfo> info = placed.kind == os::FileKind::file ? ground.info(placed.path) : std::nullopt;
  return info && placed.stamp.vouches_for(*info) && placed.stamp.mode == info->mode;
} catch (const Error&) {  // the survey opens a barred folder, or names the cause
  return false;
}

}  // namespace

RecordCheck::RecordCheck(Site site, Scrutiny scrutiny, const std::stop_token& stop)
    : site_(std::move(site)), scrutiny_(scrutiny), result_(std::async([this, stop] { return check(stop); })) {}

CheckedRecord RecordCheck::check(const std::stop_token& stop) const {
  CheckedRecord checked{load_placed(site_.record()).value_or(PlacedFiles())};
  checked.as_stamped.resize(checked.record.size());
  if (scrutiny_ == Scrutiny::bytes) return checked;
  Ground ground(site_, 0);
  parallel_over_files(checked.record.size(), [&](size_t i) {
    if (abandoned_ || stop.stop_requested()) fail(Fault::cancelled, "the work was cancelled");
    checked.as_stamped[i] = is_as_stamped(ground, checked.record[i]) ? 1 : 0;
  });
  return checked;
}

}  // namespace sprout::downloader
