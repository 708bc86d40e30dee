#pragma once

#include "core/format/install.hpp"
#include "core/format/json.hpp"
#include "launcher/audience.hpp"

namespace sprout::launcher {

// What a studio's support needs to know of an install, with no secret in it. A part that cannot be found out holds the
// error instead, so it works on a damaged install and offline.
Json support_report(const InstallPaths& paths, Audience& audience);

}  // namespace sprout::launcher
