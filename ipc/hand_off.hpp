#pragma once

#include <functional>

#include "core/format/servers.hpp"
#include "core/os/secret_memory.hpp"

// How the login ticket and the chosen server get from the launcher to the game.
namespace sprout::ipc {

inline constexpr const char* kHandOffVariable = "SPROUT_HAND_OFF";  // names the memory; no secret itself
inline constexpr size_t kMaxTicketSize = 16'000;

struct Login {
  std::string_view ticket;
  std::string_view server_id;
  std::string_view server_name;
  std::string_view host;
  uint16_t port = 0;
};

// The launcher's end. What it offers can be taken once, while it lives.
class HandOff {
 public:
  HandOff();

  void put_ticket(std::string_view ticket);
  void put_server(const GameServer& server);
  // Returns the name by which to take it.
  const std::string& offer();

 private:
  os::SecretMemory memory_;
};

// The game's end: shows the login to `use` and wipes it. Throws Fault::not_found if there is none, or no longer.
void take_login(const std::string& name, const std::function<void(const Login&)>& use);

}  // namespace sprout::ipc
