#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/format/launch.hpp"
#include "core/format/manifest.hpp"

// sprout.toml, parsed and checked. The publisher reads it, and so does `sprout play` on an unpublished build.
namespace sprout {

inline constexpr const char* kConfigName = "sprout.toml";

struct StandInRule {
  enum class Kind { none, smaller_image, blurred_image, supplied, previous };
  Kind kind = Kind::none;
  uint32_t pixels = 128;  // the longest side that detail is reduced to
  std::string file;  // where an artist's stand-in lies, relative to the config; may hold {path}, {dir}, {stem}, {ext}

  auto operator<=>(const StandInRule&) const = default;
};

// `rule.file`, filled in for the build's file `path`. {ext} has no dot.
std::string supplied_stand_in_path(const StandInRule& rule, std::string_view path);

struct Rule {
  std::string origin;  // "file:line", for messages
  std::vector<std::string> match;
  std::vector<std::string> except;
  std::optional<Priority> priority;
  std::optional<std::vector<std::string>> tags;
  std::optional<StandInRule> stand_in;
  std::optional<bool> on_disk;
  std::optional<bool> exclude;  // not shipped
};

// The [launcher] table. The images' paths are absolute, or empty.
struct LauncherLook {
  std::string studio;
  std::string icon;
  std::string banner;
};

struct Config {
  std::string folder;  // where the file lies; empty if there is none
  std::string name;
  uint64_t boot_budget = 30'000'000;
  std::vector<std::string> platforms;  // those that the release targets
  Lookup lookup = Lookup::exact;
  std::vector<std::string> optional_tags;
  int delta_releases = 3;  // how many recent releases get deltas to a new one
  Launches launch;
  std::vector<Rule> rules;
  LauncherLook launcher;
};

// Reads `file`; or else the build's own sprout.toml; or else gives the defaults. Errors give file, line and cause.
Config load_config(const std::string& build, const std::string& file = {});

}  // namespace sprout
