#pragma once

#include "downloader/apply/safe_list.hpp"
#include "downloader/jobs/release_download.hpp"

// Which real files a release calls for.
namespace sprout::downloader {

// Every folder, and the files and links that are picked.
PlacedFiles list_picked(ReleaseDownload& steps, const ReleaseDownload::Pick& pick);
// The entries marked on_disk, and the folders that hold them. Needs only the boot set's pages.
PlacedFiles list_on_disk(ReleaseDownload& steps, const StoreReader& store);
// These entries, and the folders that hold them. `adjust` may change each.
PlacedFiles list_paths(ReleaseDownload& steps, const Manifest& manifest, std::set<std::string> paths,
                       const std::function<void(PlacedEntry&)>& adjust = {});

}  // namespace sprout::downloader
