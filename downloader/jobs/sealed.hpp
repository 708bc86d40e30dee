#pragma once

#include "core/format/channel.hpp"
#include "downloader/jobs/release_download.hpp"

// A sealed release holds, encrypted, what an update to the release that it hides would download.
namespace sprout::downloader {

// Those of its files that this install wants.
ReleaseDownload::Pick sealed_files_for(const InstallState& state, const ReleaseDownload& steps);
// Notes the key of what was downloaded ahead once the channel gives it out, or forgets what will never be opened.
void look_for_seal_key(const InstallPaths& paths, const Channel& channel, InstallState& state);
// Decrypts as much as was downloaded into the store, with no use of the network. Deltas find more bases on `shelf`.
// Whatever fails is left for the update to download.
void open_sealed(Job& job, const ReleaseRef& sealed, const Hash& key, Shelf* shelf);

}  // namespace sprout::downloader
