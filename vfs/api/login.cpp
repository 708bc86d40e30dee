#include "core/os/process.hpp"
#include "ipc/hand_off.hpp"
#include "vfs/api/objects.hpp"

// The C API: what the launcher's login and choice of server gave.
using namespace sprout;

static_assert(SPROUT_MAX_TICKET == ipc::kMaxTicketSize);

sprout_status sprout_take_login(sprout_login* login, sprout_error* error) {
  return vfs::guarded(error, [&] {
    vfs::require_given(login);
    sprout_wipe_login(login);
    ipc::take_login(os::environment(ipc::kHandOffVariable).value_or(""), [&](const ipc::Login& given) {
      vfs::copy_text(given.ticket, login->ticket);
      vfs::copy_text(given.server_id, login->server_id);
      vfs::copy_text(given.server_name, login->server_name);
      vfs::copy_text(given.host, login->host);
      login->port = given.port;
    });
  });
}

void sprout_wipe_login(sprout_login* login) {
  if (login != nullptr) os::wipe({reinterpret_cast<char*>(login), sizeof *login});
}
