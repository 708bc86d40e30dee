#include "vfs/api/objects.hpp"

// The C API: forecasts.
namespace sprout::vfs {
namespace {

constexpr double kUnknown = -1;
constexpr size_t kMaxNeeds = 10'000;

Need to_need(const sprout_need& need) {
  return {need.path != nullptr ? need.path : "", need.tag != nullptr ? need.tag : "", need.level,
          to_range(need.offset, need.size != 0 ? need.size : UINT64_MAX)};
}

sprout_forecast to_forecast(const std::optional<Count>& count) {
  if (!count) return {SPROUT_COUNTING, kUnknown, kUnknown};
  if (count->error && count->error->fault() == Fault::network) return {SPROUT_OFFLINE, kUnknown, kUnknown};
  if (count->error) throw Error(*count->error);
  sprout_outlook outlook = SPROUT_KNOWN;
  if (count->complete.own > 0 && count->rate == 0) outlook = SPROUT_NO_RATE;
  if (count->complete.own > 0 && count->offline) outlook = SPROUT_OFFLINE;
  const auto seconds = [&](const Count::Goal& goal) {
    if (goal.own == 0) return 0.0;
    return outlook == SPROUT_KNOWN ? static_cast<double>(goal.own + goal.ahead) / static_cast<double>(count->rate)
                                   : kUnknown;
  };
  return {outlook,
          seconds(count->playable),
          seconds(count->complete),
          count->playable.own,
          count->complete.own,
          count->playable.ahead,
          count->rate};
}

}  // namespace
}  // namespace sprout::vfs

using namespace sprout;
using namespace sprout::vfs;

sprout_status sprout_get_forecast(sprout_game* game, const sprout_need* needs, size_t count, sprout_priority priority,
                                  sprout_forecast* forecast, sprout_error* error) {
  return guarded(error, [&] {
    require_given(game, forecast);
    *forecast = to_forecast(std::nullopt);
    if (count > 0) require_given(needs);
    if (count > kMaxNeeds) fail(Fault::invalid, "a forecast takes at most {} needs; name a folder or tag", kMaxNeeds);
    std::vector<Need> asked(count);
    std::transform(needs, needs + count, asked.begin(), to_need);
    *forecast = to_forecast(game->forecasts.get(*game->content, std::move(asked), to_priority(priority)));
  });
}
