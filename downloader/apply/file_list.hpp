#pragma once

#include "downloader/apply/site.hpp"
#include "downloader/jobs/release_download.hpp"

// Which real files a release calls for.
namespace sprout::downloader {

// Every folder, and the files and links that are picked.
PlacedFiles list_picked(ReleaseDownload& steps, const ReleaseDownload::Pick& pick);
// The entries marked on_disk, and the folders that hold them. Needs only the boot set's pages.
PlacedFiles list_on_disk(ReleaseDownload& steps, const StoreReader& store);
// These entries, and the folders that hold them.
PlacedFiles list_paths(const Manifest& manifest, std::set<std::string> paths);

// Throws unless the list is a tree that this platform can hold, of which no path or link leads out of the site or into
// Sprout's own folder. A manifest is not trusted in this, even when signed.
void check_list(const PlacedFiles& list, const Site& site, std::string_view platform);
// For where links cannot be made: each gives way to a copy of what it leads to, or else is left out.
void copy_links(PlacedFiles& list, const Tell& tell);

}  // namespace sprout::downloader
