#pragma once

#include "downloader/jobs/job.hpp"

// Every job, with the arguments that it takes.
namespace sprout::downloader {

// url, channel, key, ca, plain, depth, tags, skipped_tags. Makes the install, or resumes it.
Json install_job(Job& job);
// installer, and install's arguments. Installs from that file, and then follows the channel if it can be reached.
Json setup_job(Job& job);
// depth, ahead, fill_follows. Follows the channel.
Json update_job(Job& job);
// Returns to the previous release, and stays there until the next update.
Json rollback_job(Job& job);
// update. Decides which release to play, after a brief look at the channel.
Json prepare_job(Job& job);
// A brief look at the channel, which refreshes the server list and changes no release.
Json check_job(Job& job);
// layout, checked, once. Background fill, sharing and the watch for updates; runs until it is cancelled. With `once`,
// only the fill.
Json background_job(Job& job);
// Only the sharing, which offers other players what is here.
Json share_job(Job& job);
// layout, path, tag, priority.
Json prefetch_job(Job& job);
// layout, path, tag, priority. The same, and then makes real files of them for an engine.
Json fetch_path_job(Job& job);
// layout, priority, needs. Counts what is left to download, and what goes before it.
Json forecast_job(Job& job);
// out. Writes the whole current release there as plain files.
Json export_job(Job& job);
// Checks every byte that is here, and gets again what is damaged.
Json repair_job(Job& job);
// Frees all the space that the current release does not need.
Json clean_job(Job& job);
// Evicts what is over the quota.
Json quota_job(Job& job);
// Removes the real files; the launcher removes the rest once sproutd has ended.
Json uninstall_job(Job& job);
// What is installed, with no use of the network.
Json status_job(Job& job);
// Runs until it is cancelled. Its notes ask the launcher for a private repo's tokens: "give", or "renew" to log in
// again.
Json access_job(Job& job);
// lines and age (milliseconds), or denial. The answer to such a note.
Json tokens_job(Job& job);
// layout, result. Reports a session of play, if the player agrees.
Json report_job(Job& job);
// What is being downloaded and waited for.
Json top_job(Job& job);
// throttle, cut. Keeps these debug switches on until it is cancelled.
Json switches_job(Job& job);
// path, tag. Removes those files' chunks, but for the boot set's.
Json evict_job(Job& job);

// The speed cap and the debug switches, for status and top.
Json describe_throttle(Install& install);

}  // namespace sprout::downloader
