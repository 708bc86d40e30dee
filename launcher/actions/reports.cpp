#include "launcher/actions/reports.hpp"

#include "core/format/choices.hpp"
#include "core/format/delivery.hpp"
#include "core/log/log.hpp"

namespace sprout::launcher {

bool agrees_to_reports(const InstallPaths& paths, Audience& audience) {
  try {
    if (load_delivery(paths).reports.empty()) return false;
    if (const std::optional<bool> known = load_settings(paths).reports) return *known;
    const std::optional<bool> answer = audience.stop().stop_requested() ? std::nullopt : audience.ask_about_reports();
    if (!answer) return false;
    change_choices(paths, [&](Settings& settings) { settings.reports = answer; });
    return *answer;
  } catch (const Error& error) {
    log_error("in reporting: {}", error.what());
    return false;
  }
}

void report_play(Session& session, const Hash& layout, const os::Ending& ending) {
  // A game that is asked to end may die of it.
  const bool asked_to_end = ending.interrupted || session.audience().stop().stop_requested();
  if (!agrees_to_reports(session.paths(), session.audience())) return;
  const char* result = ending.crash.empty() ? "error" : "crash";
  if (ending.code == 0 || asked_to_end) result = "ok";
  try {
    session.run({{"job", "report"}, {"layout", layout}, {"result", result}}, {});
  } catch (const Error& error) {
    log_error("in reporting: {}", error.what());
  }
}

}  // namespace sprout::launcher
