#pragma once

#include "vfs/content.hpp"

namespace sprout::vfs {

// `content`, noting each lookup, listing and byte range in a trace the first time that it is used. The trace must have
// its header. Each event is appended at once and whole, so several processes may share a trace, and may be killed.
std::unique_ptr<Content> record(std::unique_ptr<Content> content, const std::string& trace_path);

}  // namespace sprout::vfs
