#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// The game servers that a channel lists.
namespace sprout {

inline constexpr size_t kMaxServers = 200;
inline constexpr size_t kMaxServerText = 250;  // bytes of a name, a host or a message

// From best to worst.
enum class ServerStatus : uint8_t { open, busy, full, maintenance, closed };
inline constexpr std::array<std::string_view, 5> kServerStatusNames = {"open", "busy", "full", "maintenance", "closed"};

struct GameServer {
  std::string id;
  std::string name;
  std::string host;
  uint16_t port = 0;
  ServerStatus status = ServerStatus::open;
  std::vector<std::string> releases;  // versions, or patterns of them
  std::string message;                // for players

  bool admits_players() const { return status <= ServerStatus::busy; }
  bool accepts(std::string_view version) const;
  std::string_view status_name() const { return kServerStatusNames.at(static_cast<size_t>(status)); }
  std::string address() const;
  bool operator==(const GameServer&) const = default;
};

}  // namespace sprout
