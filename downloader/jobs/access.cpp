#include "downloader/sources/access.hpp"

#include "core/net/tokens.hpp"
#include "downloader/jobs/jobs.hpp"

// The jobs by which a launcher keeps sproutd supplied with a private repo's tokens.
namespace sprout::downloader {

Json access_job(Job& job) {
  job.install().access().serve(job.stop(), [&](bool again) { job.tell(again ? "renew" : "give"); });
  job.check_stop();
  return Json::object();
}

Json tokens_job(Job& job) {
  Access& access = job.install().access();
  const Json& arguments = job.arguments();
  if (arguments.contains("denial")) {
    access.deny(arguments.at("denial"));
  } else {
    access.give(std::make_shared<net::Tokens>(arguments.at("lines").get<std::string>()),
                std::chrono::milliseconds(arguments.at("age").get<int64_t>()));
  }
  return Json::object();
}

}  // namespace sprout::downloader
