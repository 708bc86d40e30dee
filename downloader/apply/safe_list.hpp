#pragma once

#include "downloader/apply/site.hpp"

// Makes a list of real files fit to be placed.
namespace sprout::downloader {

// For each entry, whether an earlier one's path differs from its own only in case.
std::vector<bool> case_twins(const PlacedFiles& list);
// Throws unless the list is a tree that this platform can hold, of which no path or link leads out of the site or into
// Sprout's own folder. A manifest is not trusted in this, even when signed.
void check_list(const PlacedFiles& list, const Site& site, std::string_view platform);
// For where links cannot be made: each gives way to a copy of what it leads to, or else is left out.
PlacedFiles copy_links(const PlacedFiles& list, const std::string& scratch_folder, const Tell& tell);

}  // namespace sprout::downloader
