#pragma once

#include <cstdint>

// Two settings of the listening socket that cpp-httplib's defaults get wrong for a repo.
namespace sprout::ops {

// Before binding: a restarted server gets its port back at once, but two servers never share one.
void claim_port(intptr_t socket);
// After binding: with the library's queue of five, some of a burst of connections would wait a second.
void lengthen_queue(intptr_t socket);

}  // namespace sprout::ops
