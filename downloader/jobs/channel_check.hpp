#pragma once

#include "core/format/channel.hpp"
#include "core/net/document.hpp"
#include "downloader/jobs/job.hpp"

namespace sprout::downloader {

// Downloads a channel, and refuses it unless `trust` has its key and repo, it has this name, it is no older than the
// last one seen, and it has not expired. Adds what it learnt to `trust`.
Channel fetch_channel(Job& job, const Origin& origin, const std::string& name, Trust& trust, net::TimeLimit limit = {});
// Durably notes what a verified channel says.
void remember_channel(Install& install, const Trust& trust, const Channel& channel);
// Both of those, for the install's own channel.
Channel check_channel(Job& job, net::TimeLimit limit = {});

// The release that is live now, which is the announced one once its time has come.
const ReleaseRef& live_release(const Channel& channel);
// Downloads the release's documents, unless they are here and sound.
std::shared_ptr<OpenRelease> obtain_release(Job& job, const ReleaseRef& ref);

}  // namespace sprout::downloader
