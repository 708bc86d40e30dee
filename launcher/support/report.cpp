#include "launcher/support/report.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>

#include "core/clock.hpp"
#include "core/files.hpp"
#include "core/format/chain_files.hpp"
#include "core/net/proxy.hpp"
#include "core/os/file.hpp"
#include "core/os/machine.hpp"
#include "core/os/process.hpp"
#include "ipc/daemon.hpp"
#include "launcher/server_survey.hpp"
#include "launcher/session.hpp"
#include "launcher/support/redact.hpp"

namespace sprout::launcher {
namespace {

constexpr std::chrono::seconds kJobLimit{20};
constexpr size_t kLogLines = 50;

Json attempt(const std::function<Json()>& find) {
  try {
    return find();
  } catch (const std::exception& error) {
    return {{"error", error.what()}};
  }
}

// With a limit, as a sproutd that hangs is one of the things to report.
Json ask_daemon(const InstallPaths& paths, const char* job, Audience& audience) {
  return attempt([&] {
    std::stop_source overdue;
    const std::jthread timer([&](const std::stop_token& done) {
      sleep_unless_stopped(kJobLimit, done);
      overdue.request_stop();
    });
    return Session(paths, audience).run({{"job", job}}, overdue.get_token());
  });
}

Json document(const std::string& path) {
  return attempt([&] {
    const std::optional<Bytes> text = read_file_if_exists(path);
    if (!text) return Json();
    auto found = decode_document<Json>(*text, std::numeric_limits<int>::max(), path);
    if (found.contains("ca")) found["ca"] = !found["ca"].get<std::string>().empty();
    return found;
  });
}

Json recent_lines(const InstallPaths& paths, std::string_view program) {
  Bytes text;
  for (const char* ending : {".1.log", ".log"}) {
    text += read_file_if_exists(join(paths.logs(), fmt::format("{}{}", program, ending))).value_or("");
  }
  std::vector<std::string> lines;
  boost::split(lines, text, [](char c) { return c == '\n' || c == '\r'; });
  std::erase(lines, "");
  const auto last = [&] {
    return std::vector(lines.end() - std::min<ptrdiff_t>(std::ssize(lines), kLogLines), lines.end());
  };
  Json found = {{"last_lines", last()}};
  std::erase_if(lines, [](const std::string& line) { return line.find(" error ") == std::string::npos; });
  found["errors"] = last();
  return found;
}

Json server_pings(const InstallPaths& paths) {
  Json pings = Json::object();
  for (const auto& [server, ping] : survey(load_servers(paths))) {
    pings[server.id] = ping ? Json(Seconds(*ping).count() * 1000) : Json();
  }
  return pings;
}

// The values stay out, even of errors that quote them: a mistyped one need not look like an address.
std::map<std::string, std::string> proxies() {
  std::map<std::string, std::string> found;
  for (const char* name : net::kProxyVariables) {
    if (const auto value = os::environment(name); value && !value->empty()) found[name] = *value;
  }
  return found;
}

Json network(const InstallPaths& paths, Audience& audience) {
  Json found = {{"channel", ask_daemon(paths, "check", audience)}, {"proxy_variables", Json::array()}};
  found["server_ping_ms"] = attempt([&] { return server_pings(paths); });
  for (const auto& [name, value] : proxies()) found["proxy_variables"].push_back(name);
  return found;
}

void redact_all(Json& json) {
  if (json.is_structured()) std::ranges::for_each(json, redact_all);
  if (!json.is_string()) return;
  auto& text = json.get_ref<std::string&>();
  for (const auto& [name, value] : proxies()) boost::replace_all(text, value, "$" + name);
  // Sprout's own paths have their links resolved.
  const std::string home = os::home_folder();
  text = redact(redact(text, home), home.empty() ? home : os::absolute(home));
}

}  // namespace

Json support_report(const InstallPaths& paths, Audience& audience) {
  Json report = {{"written", format_time(unix_time())},
                 {"sprout", {{"version", SPROUT_VERSION}, {"path", os::own_path()}}},
                 {"platform", os::platform()},
                 {"system", os::system_name()},
                 {"folder", paths.root()}};
  report["sprout"]["sproutd"] = attempt([&] { return Json(ipc::find_daemon(paths)); });
  report["free_space"] = attempt([&] { return Json(os::free_space(paths.root())); });
  // These come before sproutd is asked, which adds to them.
  for (const char* program : {"sprout", "sproutd"}) {
    report["logs"][program] = attempt([&] { return recent_lines(paths, program); });
  }
  report["state"] = document(paths.state());
  report["settings"] = document(paths.settings());
  report["trust"] = document(paths.trust());
  report["status"] = ask_daemon(paths, "status", audience);
  report["network"] = network(paths, audience);
  redact_all(report);
  return report;
}

}  // namespace sprout::launcher
