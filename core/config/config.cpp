#include "core/config/config.hpp"

#include <algorithm>

#include "core/config/fields.hpp"
#include "core/config/launch_settings.hpp"
#include "core/config/peer_settings.hpp"
#include "core/config/rule_settings.hpp"
#include "core/os/file.hpp"
#include "core/path.hpp"

namespace sprout {
namespace {

LauncherLook read_launcher(const Setting& table, const std::string& folder) {
  table.allow_keys({"studio", "icon", "banner"});
  const auto image = [&](std::string_view key) {
    const auto setting = table.find(key);
    return setting ? os::absolute(seen_from(folder, setting->path())) : std::string();
  };
  const auto studio = table.find("studio");
  return {studio ? studio->word() : "", image("icon"), image("banner")};
}

void read_transforms(const Setting& setting, Config& config) {
  if (!setting.is_table()) {
    config.transforms = setting.flag();
    return;
  }
  for (const Setting& each : setting.members()) {
    config.transform_switches.push_back({each.origin(), each.key(), each.flag()});
  }
}

void read_settings(const Setting& root, Config& config) {
  root.allow_keys({"name", "boot_budget", "platforms", "lookup", "optional_tags", "delta_releases", "launch", "login",
                   "rule", "launcher", "peers", "transforms"});
  if (const auto name = root.find("name")) config.name = name->word();
  if (const auto budget = root.find("boot_budget")) config.boot_budget = budget->size();
  if (const auto tags = root.find("optional_tags")) config.optional_tags = read_tags(*tags);
  if (const auto count = root.find("delta_releases")) config.delta_releases = static_cast<int>(count->number(0, 100));
  if (const auto transforms = root.find("transforms")) read_transforms(*transforms, config);
  read_launch_settings(root, config);
  if (const auto launcher = root.find("launcher")) config.launcher = read_launcher(*launcher, config.folder);
  if (std::ranges::count(config.platforms, "windows") != 0) config.lookup = Lookup::windows;
  if (const auto lookup = root.find("lookup")) {
    config.lookup = lookup->choice({"exact", "windows"}) == 0 ? Lookup::exact : Lookup::windows;
  }
  if (const auto peers = root.find("peers")) config.peers = read_peer_settings(*peers);
  if (const auto rules = root.find("rule")) {
    for (const Setting& rule : rules->items()) config.rules.push_back(read_rule(rule, config.folder));
  }
}

}  // namespace

Config load_config(const std::string& build, const std::string& file) {
  Config config{.name = std::string(name_of(os::absolute(build))), .platforms = {"linux"}};
  const std::string path = file.empty() ? join(build, kConfigName) : file;
  if (file.empty() && !os::info(path)) return config;
  const toml::table table = Setting::parse(path);
  config.folder = parent_of(os::absolute(path));
  read_settings(Setting(table, path, ""), config);
  return config;
}

}  // namespace sprout
