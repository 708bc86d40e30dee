#pragma once

#include "core/format/install.hpp"

namespace sprout::downloader {

// How much of a release to have.
enum class Depth : uint8_t {
  boot,       // the boot set
  predicted,  // and what traces read
  fill,       // and every selected file but the on-demand ones: a complete install
  all,        // and those too
};

// Which files a player's choice of tags takes in.
class Selection {
 public:
  Selection(const Release& release, const Settings& settings);

  bool includes(const Entry& entry, Depth depth) const;
  // Whether a file with only this tag would be left out.
  bool leaves_out(std::string_view tag) const { return !chosen_.contains(tag) && is_optional(tag); }

 private:
  bool is_optional(std::string_view tag) const;

  std::vector<std::string> optional_;
  std::set<std::string, std::less<>> chosen_;
  std::set<std::string, std::less<>> skipped_;
};

}  // namespace sprout::downloader
