#include "launcher/server_survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <memory>

#include "core/detached.hpp"
#include "core/os/machine.hpp"

namespace sprout::launcher {
namespace {

using namespace std::chrono_literals;
using Ping = std::optional<Clock::duration>;

constexpr auto kAddressLimit = 1500ms;
constexpr auto kSurveyLimit = 3s;

// Detached, since the look-up of a name cannot be cancelled.
std::future<Ping> start_ping(const GameServer& server) {
  const auto task = std::make_shared<std::packaged_task<Ping()>>(
      [server] { return os::time_to_connect(server.host, server.port, kAddressLimit); });
  std::future<Ping> ping = task->get_future();
  run_detached([task] { (*task)(); });
  return ping;
}

}  // namespace

std::vector<SurveyedServer> survey(const std::vector<GameServer>& servers) {
  const Clock::time_point deadline = Clock::now() + kSurveyLimit;
  std::vector<std::future<Ping>> pings(servers.size());
  std::ranges::transform(servers, pings.begin(), start_ping);
  std::vector<SurveyedServer> found;
  found.reserve(servers.size());
  for (size_t i = 0; i < servers.size(); ++i) {
    found.push_back({servers[i], pings[i].wait_until(deadline) == std::future_status::ready ? pings[i].get() : Ping()});
  }
  return found;
}

std::string show_servers(const std::vector<SurveyedServer>& servers, std::string_view version) {
  size_t id_width = 2;
  size_t name_width = 4;
  for (const auto& [server, ping] : servers) {
    id_width = std::max(id_width, server.id.size());
    name_width = std::max(name_width, server.name.size());
  }
  const auto row = [&](std::string_view id, std::string_view name, std::string_view status, std::string_view ping,
                       std::string_view rest) {
    return fmt::format("{:<{}}  {:<{}}  {:<11}  {:>9}  {}", id, id_width, name, name_width, status, ping, rest);
  };
  std::string table = row("ID", "NAME", "STATUS", "PING", "RELEASES");
  for (const auto& [server, ping] : servers) {
    std::string rest = fmt::to_string(fmt::join(server.releases, ", "));
    if (!server.accepts(version)) rest += fmt::format(" (not your {})", version);
    if (!server.message.empty()) rest += "  " + server.message;
    table += '\n' + row(server.id, server.name, server.status_name(),
                        ping ? fmt::format("{:.0f} ms", Seconds(*ping).count() * 1000) : "no answer", rest);
  }
  return table;
}

}  // namespace sprout::launcher
