#pragma once

#include "downloader/jobs/release_download.hpp"

namespace sprout::downloader {

// The files of a release that a game names: by a path, which may be a folder's, and perhaps a tag.
class NamedFiles {
 public:
  struct Name {
    std::string path;
    std::string tag;  // empty for any

    static Name of(const Json& json) { return {json.at("path").get<std::string>(), json.at("tag").get<std::string>()}; }
    std::string describe() const { return tag.empty() ? path : fmt::format("{}(tag {})", path, tag); }
  };

  // The job's arguments give the layout and the priority.
  explicit NamedFiles(Job& job);

  Rank rank() const { return rank_; }
  ReleaseDownload& steps() { return steps_; }
  const Manifest& manifest() const { return manifest_; }

  // Visits the files; without a tag, the folders and links too. Returns the canonical path.
  std::string each(const Name& name, const std::function<void(const Entry&)>& visit);
  // Appends the chunks of part of a level, calling `full` whenever they make a batch, which it should empty.
  void locate(const Entry& entry, size_t level, Range range, std::vector<LocatedChunk>& chunks,
              const std::function<void()>& full) const;
  // Gets the real files of those that `pick` accepts into the store.
  void fetch(const Name& name, const std::function<bool(const Entry&)>& pick = {});

 private:
  Job& job_;
  Rank rank_;
  ReleaseDownload steps_;
  Manifest manifest_;
  PackIndex index_;
};

}  // namespace sprout::downloader
