#include "downloader/jobs/jobs.hpp"

#include "downloader/jobs/reports.hpp"

namespace sprout::downloader {

Json run_job(Job& job) {
  static const std::map<std::string, Json (*)(Job&)> jobs = {
      // clang-format off
      {"access", &access_job},
      {"background", &background_job},
      {"check", &check_job},
      {"clean", &clean_job},
      {"evict", &evict_job},
      {"export", &export_job},
      {"fetch_path", &fetch_path_job},
      {"forecast", &forecast_job},
      {"install", &install_job},
      {"prefetch", &prefetch_job},
      {"prepare", &prepare_job},
      {"quota", &quota_job},
      {"repair", &repair_job},
      {"report", &report_job},
      {"reports", [](Job& asked) { return send_reports(asked), Json::object(); }},
      {"rollback", &rollback_job},
      {"setup", &setup_job},
      {"share", &share_job},
      {"status", &status_job},
      {"tokens", &tokens_job},
      {"switches", &switches_job},
      {"top", &top_job},
      {"uninstall", &uninstall_job},
      {"update", &update_job},
      // clang-format on
  };
  const auto name = job.arguments().at("job").get<std::string>();
  const auto found = jobs.find(name);
  if (found == jobs.end())
    fail(Fault::version, "this sproutd cannot '{}'; it is older than the program that asked", name);
  // Reports go when a change of release has ended, unless a game is about to start.
  const bool changes_release = name == "install" || name == "update";
  try {
    Json result = found->second(job);
    if (changes_release) send_reports(job);
    return result;
  } catch (const Error& error) {
    job.tell_if_refused();
    const bool stops_play = name == "prepare" && error.fault() != Fault::no_space;
    if ((changes_release || stops_play) && error.fault() != Fault::cancelled) send_reports(job);
    throw;
  }
}

}  // namespace sprout::downloader
