#pragma once

#include "server_tools/publish/publish.hpp"

namespace sprout::ops {

// Publishes into a draft, and gives the repo only a sealed release that holds the draft's objects. The channel, if any,
// announces it. The result describes the hidden release.
Published publish_sealed(Repo& repo, const PublishOptions& options, Notices& notices);

}  // namespace sprout::ops
