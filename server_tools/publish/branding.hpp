#pragma once

#include "core/config/config.hpp"
#include "core/format/branding.hpp"
#include "server_tools/stand_ins/image.hpp"

namespace sprout::ops {

// Replaces in `branding` whatever `look` gives. Refuses an image that a launcher could not show, and shrinks an icon
// to what Windows takes.
void apply_look(const LauncherLook& look, Branding& branding);
// What publish stores for `sprout-ops installer`; no bytes if sprout.toml has no [launcher].
Bytes branding_of(const Config& config);
// What that takes of boot_budget: a Windows installer holds the icon twice.
uint64_t room_for_branding(ByteView stored);

ImageSize png_size(ByteView png);

}  // namespace sprout::ops
