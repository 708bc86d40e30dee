#pragma once

#include <functional>

#include "core/format/chunk.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// Calls visit(i, the bytes at locations[i]) for each, in no order and on any thread. Those that lie near each other in
// a pack take one read, and a bucket is asked for several at once.
void visit_wires(const Repo& repo, std::span<const Location> locations,
                 const std::function<void(size_t, ByteView)>& visit);

}  // namespace sprout::ops
