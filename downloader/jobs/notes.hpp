#pragma once

#include "core/format/channel.hpp"
#include "downloader/jobs/job.hpp"

namespace sprout::downloader {

// Keeps a version's release notes for use offline. Notes that cannot be had hold nothing up, and are tried next time.
void keep_notes(Job& job, const Offer& offer);

}  // namespace sprout::downloader
