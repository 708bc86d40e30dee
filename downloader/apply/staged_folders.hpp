#pragma once

#include "downloader/apply/journal.hpp"

// A new folder is staged with its files inside, which spares a rename for each.
namespace sprout::downloader {

// Whether the entry has a file or folder in the staging folder.
bool is_staged(const Journal& journal, size_t index);
// Changes the step of what can be added with its folder.
void add_with_folders(Journal& journal);
// Removes all that an earlier run staged and the journal has no use for. Returns which entries' files are left.
std::vector<bool> keep_useful(const Site& site, const Journal& journal);
// Throws if the file system took two of a staged folder's names for one.
void check_names_differ(const Site& site, const Journal& journal);

}  // namespace sprout::downloader
