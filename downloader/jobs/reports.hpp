#pragma once

#include "downloader/jobs/job.hpp"

// Health reports (docs/hosting.md). Unless the channel asks for them and the player has agreed, none is kept or sent.
// No failure in here is passed on, as reporting must not get in the player's way.
namespace sprout::downloader {

// Runs `change`, which moves the install to `target`, and queues a report of how it went.
void report_change(Job& job, const ReleaseRef& target, const std::function<void()>& change);
// Takes two seconds at most. What could not be sent stays for the next time.
void send_reports(Job& job);

}  // namespace sprout::downloader
