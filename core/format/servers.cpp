#include <algorithm>

#include "core/format/servers_json.hpp"
#include "core/glob.hpp"
#include "core/printable.hpp"

namespace sprout {

bool GameServer::accepts(std::string_view version) const {
  return std::ranges::any_of(releases, [&](const std::string& pattern) { return glob_matches(pattern, version); });
}

std::string GameServer::address() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port) : fmt::format("[{}]:{}", host, port);
}

void to_json(Json& json, const GameServer& server) {
  json = {{"id", server.id},
          {"name", server.name},
          {"host", server.host},
          {"port", server.port},
          {"status", server.status_name()},
          {"releases", server.releases},
          {"message", server.message}};
}

void from_json(const Json& json, GameServer& server) {
  const auto text = [](const Json& value) { return printable(value.get<std::string>()); };
  const auto status = std::ranges::find(kServerStatusNames, text(json.at("status"))) - kServerStatusNames.begin();
  server = {.id = text(json.at("id")),
            .name = text(json.at("name")),
            .host = text(json.at("host")),
            .port = json.at("port").get<uint16_t>(),
            .status = std::min(static_cast<ServerStatus>(status), ServerStatus::closed),
            .message = text(json.at("message"))};
  for (const Json& pattern : json.at("releases")) server.releases.push_back(text(pattern));
}

}  // namespace sprout
