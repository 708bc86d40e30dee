#include <sys/socket.h>

#include "server_tools/serve/listener.hpp"

namespace sprout::ops {

void claim_port(intptr_t socket) {
  const int on = 1;
  ::setsockopt(static_cast<int>(socket), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
}

void lengthen_queue(intptr_t socket) { ::listen(static_cast<int>(socket), SOMAXCONN); }

}  // namespace sprout::ops
