#pragma once

#include <atomic>
#include <future>
#include <stop_token>

#include "downloader/apply/site.hpp"

namespace sprout::downloader {

enum class Scrutiny {
  stamps,  // a file with its recorded size, time and id is not read
  bytes,
};

struct CheckedRecord {
  PlacedFiles record;
  std::vector<char> as_stamped;  // for each entry: whether it is a file that needs no closer look
};

// Loads a site's record and compares its stamps with the disk, on other threads. That needs nothing of the next
// release, so it is done while that is fetched and listed.
class RecordCheck {
 public:
  RecordCheck(Site site, Scrutiny scrutiny, const std::stop_token& stop);
  RecordCheck(const RecordCheck&) = delete;
  RecordCheck& operator=(const RecordCheck&) = delete;
  ~RecordCheck() { abandoned_ = true; }

  const Site& site() const { return site_; }
  Scrutiny scrutiny() const { return scrutiny_; }
  // Waits for it. Call it once.
  CheckedRecord take() { return result_.get(); }

 private:
  CheckedRecord check(const std::stop_token& stop) const;

  Site site_;
  Scrutiny scrutiny_;
  std::atomic<bool> abandoned_ = false;
  std::future<CheckedRecord> result_;
};

}  // namespace sprout::downloader
