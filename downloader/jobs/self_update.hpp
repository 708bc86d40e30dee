#pragma once

#include "downloader/jobs/job.hpp"

namespace sprout::downloader {

// Downloads, verifies and unpacks the programs that the channel last named, for the starter to try at its next start.
// Does nothing if they are here, were refused, or the install has no programs of its own. A later call resumes.
void fetch_programs(Job& job, Urgency urgency);

}  // namespace sprout::downloader
