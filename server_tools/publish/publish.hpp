#pragma once

#include "server_tools/publish/boot_report.hpp"
#include "server_tools/publish/patch_job.hpp"
#include "server_tools/repo/channel_edits.hpp"
#include "server_tools/repo/channels.hpp"

namespace sprout::ops {

struct PublishOptions {
  std::string build;
  std::string version;
  std::string platform;  // empty for a build that serves all
  std::string notes_file;
  std::string key_file;
  std::optional<std::string> channel = "live";
  std::string config_file;
  std::vector<std::string> traces;
  Effort effort = Effort::normal;
  Update update = Update::optional;
  bool follow_links = false;
  bool strict = false;  // warnings are errors
  PatchMaker make_patches;
};

struct Published {
  StoredRelease stored;
  std::optional<Channel> channel;
  bool repacked = false;  // the repo had the version already
  uint64_t bytes_written = 0;
  size_t stand_ins_made = 0;
  BootReport boot;
};

// Writes packs, then the release, its layout, and last the channel. So wherever it is stopped, the channel names a
// whole release, and running it again finishes the job.
Published publish(Repo& repo, const PublishOptions& options, Notices& notices);

}  // namespace sprout::ops
