#pragma once

#include "core/format/channel.hpp"
#include "core/net/document.hpp"
#include "downloader/jobs/job.hpp"

namespace sprout::downloader {

// Downloads a channel, and refuses it unless `trust` allows it (core/crypto/trust.hpp) and it has not expired. Adds
// what it learnt to `trust`. Its go-live time is moved by as much as this machine's clock differs from the server's.
Channel fetch_channel(Job& job, const Origin& origin, const std::string& name, Trust& trust, net::TimeLimit limit = {});
// Durably notes what a verified channel says.
void remember_channel(Install& install, const Trust& trust, const Channel& channel);
// Both of those, for the install's own channel, and keeps the live version's notes.
Channel check_channel(Job& job, net::TimeLimit limit = {});

// The version that is live for this install now, by its platform, the time and its place in a rollout.
const Offer& live_offer(const Install& install, const Channel& channel);
const ReleaseRef& live_release(const Install& install, const Channel& channel);
// Downloads the release's documents, unless they are here and sound.
std::shared_ptr<OpenRelease> obtain_release(Job& job, const ReleaseRef& ref);

}  // namespace sprout::downloader
