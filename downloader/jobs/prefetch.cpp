#include "downloader/jobs/jobs.hpp"
#include "downloader/jobs/named_files.hpp"

namespace sprout::downloader {

Json prefetch_job(Job& job) {
  NamedFiles(job).fetch(NamedFiles::Name::of(job.arguments()));
  return {};
}

}  // namespace sprout::downloader
