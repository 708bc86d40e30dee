#include "ipc/hand_off.hpp"

#include <algorithm>
#include <atomic>

#include "core/error.hpp"

namespace sprout::ipc {
namespace {

constexpr uint32_t kFormat = 1;

template <size_t Capacity>
struct Text {
  uint32_t size;
  std::array<char, Capacity> bytes;

  void set(std::string_view text) { size = static_cast<uint32_t>(text.copy(bytes.data(), Capacity)); }
  std::string_view view() const { return {bytes.data(), std::min<size_t>(size, Capacity)}; }
};

// The same in a 32-bit game.
struct Block {
  uint32_t format;
  std::atomic<uint32_t> offered;
  uint32_t port;
  Text<256> server_id;
  Text<256> server_name;
  Text<256> host;
  Text<kMaxTicketSize> ticket;
};
static_assert(sizeof(Block) == 16'796);

Block& block_in(const os::SecretMemory& memory) { return *reinterpret_cast<Block*>(memory.bytes().data()); }

}  // namespace

HandOff::HandOff() : memory_(sizeof(Block)) { block_in(memory_).format = kFormat; }

void HandOff::put_ticket(std::string_view ticket) { block_in(memory_).ticket.set(ticket); }

void HandOff::put_server(const GameServer& server) {
  Block& block = block_in(memory_);
  block.server_id.set(server.id);
  block.server_name.set(server.name);
  block.host.set(server.host);
  block.port = server.port;
}

const std::string& HandOff::offer() {
  block_in(memory_).offered = 1;
  return memory_.name();
}

void take_login(const std::string& name, const std::function<void(const Login&)>& use) {
  if (name.empty())
    fail(Fault::not_found,
         "there is no login; 'sprout play' gives one if the game has a login program or a server list");
  const std::optional<os::SecretMemory> memory = os::SecretMemory::open(name, sizeof(Block));
  if (!memory)
    fail(Fault::not_found, "the launcher that held the login has ended or is out of reach; start the game again");
  Block& block = block_in(*memory);
  if (block.format != kFormat) fail(Fault::version, "the launcher is newer than the game's libsprout");
  if (block.offered.exchange(0) == 0) fail(Fault::not_found, "the login was taken already; it can be read only once");
  use({block.ticket.view(), block.server_id.view(), block.server_name.view(), block.host.view(),
       static_cast<uint16_t>(block.port)});
  os::wipe(memory->bytes().subspan(offsetof(Block, port)));
}

}  // namespace sprout::ipc
