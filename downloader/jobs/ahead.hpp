#pragma once

#include "downloader/jobs/job.hpp"

namespace sprout::downloader {

// Downloads a release that is not the current one, so that switching to it has nothing left to wait for. Of a plain
// install's, the store takes only the chunks that its files lack.
void download_ahead(Job& job, const ReleaseRef& ref, Urgency urgency);
// If a sealed release was downloaded ahead and its key is out, turns it into the chunks that `next` will want.
void use_sealed_download(Job& job, const ReleaseRef& next);

}  // namespace sprout::downloader
