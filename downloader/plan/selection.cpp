#include "downloader/plan/selection.hpp"

#include <algorithm>

#include "core/glob.hpp"

namespace sprout::downloader {

Selection::Selection(const Release& release, const Settings& settings)
    : optional_(release.optional_tags),
      chosen_(settings.tags.begin(), settings.tags.end()),
      skipped_(settings.skipped_tags.begin(), settings.skipped_tags.end()) {
  // Choosing "lang:de" says that the other languages are not wanted.
  for (const std::string& tag : chosen_) {
    if (const size_t colon = tag.find(':'); colon != std::string::npos)
      optional_.push_back(tag.substr(0, colon) + ":*");
  }
}

bool Selection::is_optional(std::string_view tag) const {
  return skipped_.contains(tag) ||
         std::ranges::any_of(optional_, [&](const std::string& pattern) { return glob_matches(pattern, tag); });
}

bool Selection::includes(const Entry& entry, Depth depth) const {
  const std::vector<std::string_view> tags = entry.tag_list();
  if (std::ranges::any_of(tags, [&](std::string_view tag) { return chosen_.contains(tag); })) return true;
  if (std::ranges::any_of(tags, [&](std::string_view tag) { return is_optional(tag); })) return false;
  return entry.priority != Priority::on_demand || depth == Depth::all;
}

}  // namespace sprout::downloader
