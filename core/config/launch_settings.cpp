#include "core/config/launch_settings.hpp"

#include <set>

#include "core/path.hpp"

namespace sprout {
namespace {

using Platforms = std::set<std::string>;

constexpr const char* kLinux = "linux";
constexpr const char* kWindows = "windows";

std::string read_program(const Setting& setting) {
  constexpr std::string_view kRoot = "{root}/";
  std::string path = setting.path();
  if (path.starts_with('/')) return path;
  const auto program = canonical(std::string_view(path).substr(path.starts_with(kRoot) ? kRoot.size() : 0));
  if (!program || program->empty()) setting.refuse("'{}' is no program in the build; give its path from there", path);
  return *program;
}

std::vector<std::string> read_command(const Setting& setting) {
  std::vector<std::string> command;
  for (const Setting& item : setting.items()) command.push_back(command.empty() ? read_program(item) : item.text());
  if (command.empty()) setting.refuse("'command' is empty; list the program and then its arguments");
  return command;
}

Prerequisite read_prerequisite(const Setting& table) {
  if (!table.is_table())
    table.refuse(R"(each prerequisite is a table, such as {{ command = ["setup.exe", "/quiet"] }})");
  table.allow_keys({"command", "ok_codes"});
  const auto command = table.find("command");
  if (!command) table.refuse(R"(this prerequisite has no command; add one, such as command = ["setup.exe"])");
  Prerequisite prerequisite{.command = read_command(*command)};
  if (const auto codes = table.find("ok_codes")) {
    prerequisite.ok_codes.clear();
    // Windows' codes are written with a sign or without.
    for (const Setting& code : codes->items())
      prerequisite.ok_codes.push_back(static_cast<int>(code.number(INT32_MIN, UINT32_MAX)));
    if (prerequisite.ok_codes.empty()) codes->refuse("'ok_codes' is empty; list the exit codes that mean success");
  }
  return prerequisite;
}

// Lays what one table says over `launch`.
void read_table(const Setting& table, Launch& launch) {
  if (const auto command = table.find("command")) launch.command = read_command(*command);
  if (const auto mount = table.find("mount")) launch.mount = mount->flag();
  if (const auto prerequisites = table.find("prerequisites")) {
    launch.prerequisites.clear();
    for (const Setting& item : prerequisites->items()) launch.prerequisites.push_back(read_prerequisite(item));
  }
  if (const auto env = table.find("env")) {
    for (const Setting& variable : env->members()) {
      if (variable.key().empty() || variable.key().find('=') != std::string::npos) {
        variable.refuse("'{}' cannot name an environment variable", variable.key());
      }
      launch.env[variable.key()] = variable.text();
    }
  }
}

void check_keys(const Setting& table, Setting::Names keys) {
  for (const char* platform : {kLinux, kWindows}) {
    if (const auto own = table.find(platform)) own->allow_keys(keys);
  }
  keys.insert(keys.end(), {kLinux, kWindows});
  table.allow_keys(keys);
}

Platforms read_platforms(const Setting& setting) {
  const Setting::Names names = {kLinux, kWindows};
  Platforms platforms;
  for (const Setting& item : setting.items()) platforms.emplace(names[item.choice(names)]);
  if (platforms.empty()) setting.refuse("'platforms' is empty; list linux, windows or both");
  return platforms;
}

// Those with a table of their own, and the one that the shared command is for if none of those uses it.
Platforms implied_platforms(const Setting& launch) {
  Platforms platforms;
  bool shared_command_used = false;
  for (const char* platform : {kLinux, kWindows}) {
    if (const auto own = launch.find(platform)) {
      platforms.insert(platform);
      shared_command_used |= !own->find("command");
    }
  }
  if (const auto command = launch.find("command"); command && !shared_command_used) {
    platforms.insert(fold(read_command(*command).front()).ends_with(".exe") ? kWindows : kLinux);
  }
  return platforms.empty() ? Platforms{kLinux} : platforms;
}

void check_platforms(const Setting& launch, const Platforms& targets) {
  for (const char* platform : {kLinux, kWindows}) {
    const auto own = launch.find(platform);
    if (own && !targets.contains(platform)) own->refuse("[launch.{0}] is never used; add {0} to 'platforms'", platform);
  }
  const auto refuse_mount = [](const Setting& table) {
    if (const auto mount = table.find("mount"); mount && mount->flag()) {
      mount->refuse("'mount' is for Linux only; a Windows game links libsprout or is installed with --plain");
    }
  };
  if (!targets.contains(kLinux)) refuse_mount(launch);
  if (const auto own = launch.find(kWindows)) refuse_mount(*own);
}

Launches read_launches(const Setting& table, const Platforms& platforms) {
  Launches launches;
  for (const std::string& platform : platforms) {
    Launch launch;
    read_table(table, launch);
    const auto own = table.find(platform);
    if (own) read_table(*own, launch);
    launch.mount &= platform == kLinux;
    if (!launch.command.empty()) {
      launches[platform] = launch;
    } else if (own) {
      own->refuse(R"([launch.{}] has no command; add one, such as command = ["game"])", platform);
    }
  }
  if (launches.empty() && !table.members().empty()) {
    table.refuse(R"([launch] has no command; add one, such as command = ["game"])");
  }
  return launches;
}

void read_login(const Setting& table, Launches& launches) {
  check_keys(table, {"command"});
  if (launches.empty()) table.refuse("[login] needs a game to start; add [launch] with its command");
  for (const char* platform : {kLinux, kWindows}) {
    const auto own = table.find(platform);
    const auto launch = launches.find(platform);
    if (own && launch == launches.end()) own->refuse("[login.{0}] is never used; add [launch.{0}]", platform);
    const auto command = own && own->find("command") ? own->find("command") : table.find("command");
    if (!command && (own || table.members().empty())) {
      own.value_or(table).refuse(R"([login] has no command; add one, such as command = ["login"])");
    }
    if (command && launch != launches.end()) launch->second.login = read_command(*command);
  }
}

}  // namespace

void read_launch_settings(const Setting& root, Config& config) {
  const auto stated = root.find("platforms");
  Platforms targets = stated ? read_platforms(*stated) : Platforms{kLinux};
  if (const auto launch = root.find("launch")) {
    check_keys(*launch, {"command", "mount", "env", "prerequisites"});
    if (!stated) targets = implied_platforms(*launch);
    check_platforms(*launch, targets);
    const auto mount = launch->find("mount");
    const bool for_linux_alone = mount && mount->flag();
    const bool anywhere = !stated && !launch->find(kLinux) && !launch->find(kWindows) && !for_linux_alone;
    config.launch = read_launches(*launch, anywhere ? Platforms{kLinux, kWindows} : targets);
  }
  if (const auto login = root.find("login")) read_login(*login, config.launch);
  config.platforms.assign(targets.begin(), targets.end());
}

}  // namespace sprout
