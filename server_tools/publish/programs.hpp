#pragma once

#include "server_tools/publish/build.hpp"
#include "server_tools/publish/notices.hpp"

// Programs and libraries, which a system can load only from real files.
namespace sprout::ops {

// Whether a file that starts with these bytes is an ELF or PE image.
bool starts_like_program(ByteView head);
// Marks what the launch, login and prerequisite commands lead to. Fails if one is not a file in the build, unless its
// path is absolute. Those that Linux will run get the execute bits that they lack.
void mark_launch_commands(Build& build, const Config& config, Notices& notices);
// Whether choose_on_disk is likely to choose it, by all but its bytes.
bool may_be_on_disk(const Build& build, const Config& config, size_t entry);
// Sets each entry's on_disk, once the files have been read.
void choose_on_disk(Build& build, const Config& config);

}  // namespace sprout::ops
