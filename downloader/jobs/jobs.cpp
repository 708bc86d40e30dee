#include "downloader/jobs/jobs.hpp"

namespace sprout::downloader {

Json run_job(Job& job) {
  static const std::map<std::string, Json (*)(Job&)> jobs = {
      // clang-format off
      {"background", &background_job},
      {"check", &check_job},
      {"clean", &clean_job},
      {"export", &export_job},
      {"install", &install_job},
      {"prefetch", &prefetch_job},
      {"prepare", &prepare_job},
      {"quota", &quota_job},
      {"repair", &repair_job},
      {"rollback", &rollback_job},
      {"status", &status_job},
      {"uninstall", &uninstall_job},
      {"update", &update_job},
      // clang-format on
  };
  const auto name = job.arguments().at("job").get<std::string>();
  const auto found = jobs.find(name);
  if (found == jobs.end())
    fail(Fault::version, "this sproutd cannot '{}'; it is older than the program that asked", name);
  return found->second(job);
}

}  // namespace sprout::downloader
