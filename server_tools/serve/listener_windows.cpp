#include <winsock2.h>

#include "server_tools/serve/listener.hpp"

namespace sprout::ops {

void claim_port(intptr_t socket) {
  const BOOL on = TRUE;
  ::setsockopt(static_cast<SOCKET>(socket), SOL_SOCKET, SO_EXCLUSIVEADDRUSE, reinterpret_cast<const char*>(&on),
               sizeof on);
}

// Windows fixes the queue's length at the first listen().
void lengthen_queue(intptr_t /*socket*/) {}

}  // namespace sprout::ops
