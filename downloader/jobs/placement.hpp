#pragma once

#include "downloader/apply/survey.hpp"
#include "downloader/jobs/release_download.hpp"

namespace sprout::downloader {

// Makes a site's files those of a list: surveys them, stages all new bytes, and leaves a journal to carry out.
class Placement {
 public:
  // `local` may name chunks that lie outside the site.
  Placement(Job& job, RecordCheck& check, const PlacedFiles& wanted, LocalChunks local = {});

  bool has_changes() const;
  // The paths that will be added, changed or removed.
  std::vector<std::string> changes() const;
  const std::vector<std::string>& edited() const { return survey_.edited; }
  // `pick` covers the list's files. The cost is announced as `action`, if there is one.
  void stage(ReleaseDownload& steps, const ReleaseDownload::Pick& pick, const std::string& action);
  // Whether a file that must change is a running program, or on Windows is held open.
  bool is_in_use() const;
  Journal& journal() { return wanted_; }
  // For the switch, once all else is done.
  Leaving take_leaving() { return std::move(survey_.leaving); }

 private:
  Job& job_;
  Site site_;
  Journal wanted_;
  LocalChunks local_;
  Survey survey_;
};

inline Tell teller(const Job& job) {
  return [&job](const std::string& text) { job.tell(text); };
}

}  // namespace sprout::downloader
