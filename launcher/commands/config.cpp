#include <fmt/ranges.h>

#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>

#include "core/format/peer_offer.hpp"
#include "core/format/usage.hpp"
#include "core/install/pinned_release.hpp"
#include "core/speed_cap.hpp"
#include "launcher/actions/sharing.hpp"
#include "launcher/actions/upkeep.hpp"
#include "launcher/commands/commands.hpp"
#include "launcher/commands/terminal.hpp"

namespace sprout::launcher {
namespace {

constexpr std::array<std::string_view, 3> kFillNames = {"all", "predicted", "off"};

struct Arguments {
  std::string folder;
  std::string name;
  std::string value;
};

FillPolicy parse_fill(const std::string& text) {
  const auto index = static_cast<size_t>(std::ranges::find(kFillNames, text) - kFillNames.begin());
  if (index == kFillNames.size())
    fail(Fault::invalid, "fill cannot be '{}'; use {}", text, fmt::join(kFillNames, ", "));
  return static_cast<FillPolicy>(index);
}

std::set<std::string> parse_tags(const InstallPaths& paths, const std::string& text) {
  if (text == "none") return {};
  const PinnedRelease pinned(paths, current_release(paths, load_state(paths)).ref.layout);
  std::vector<std::string> typed;
  for (std::string& tag : boost::split(typed, text, [](char c) { return c == ','; })) boost::trim(tag);
  return known_tags(pinned.release(), typed);
}

std::optional<bool> parse_reports(const std::string& text) {
  if (text != "on" && text != "off" && text != "ask")
    fail(Fault::invalid, "reports cannot be '{}'; use on, off, ask", text);
  return text == "ask" ? std::nullopt : std::optional(text == "on");
}

bool parse_metered(const std::string& text) {
  if (text != "on" && text != "off") fail(Fault::invalid, "metered cannot be '{}'; use on, off", text);
  return text == "on";
}

bool is_about_sharing(const std::string& name) { return name == "sharing" || name == "cap-upload" || name == "seeds"; }

// Says so when a setting is saved that does nothing yet.
void note_idle_setting(const InstallPaths& paths, const Settings& settings, const std::string& name) {
  if (is_about_sharing(name) && !offers_sharing(paths))
    cli::tell("This game's publisher has not enabled sharing, so this has no effect yet.");
  if ((is_about_sharing(name) || name == "fill") && settings.metered)
    cli::tell("This has no effect until 'metered' is off.");
  if (name == "monthly-cap" && settings.monthly_cap != 0 && !settings.metered)
    cli::tell("This has no effect until 'metered' is on.");
}

void set(Choices& settings, const InstallPaths& paths, const std::string& name, const std::string& value) {
  if (name == "fill") settings.choose_fill(parse_fill(value));
  if (name == "tags") settings.tags = parse_tags(paths, value);
  if (name == "skip-tags") settings.skipped_tags = parse_tags(paths, value);
  if (name == "reports") settings.reports = parse_reports(value);
  if (name == "quota") settings.quota = value == "none" ? 0 : parse_size(value);
  if (name == "cap-in-play") settings.cap_in_play = parse_speed_cap(value);
  if (name == "cap-out-of-play") settings.cap_out_of_play = parse_speed_cap(value);
  if (name == "sharing") settings.sharing = parse_sharing(value);
  if (name == "cap-upload") settings.cap_upload = parse_speed_cap(value);
  if (name == "seeds") settings.seed_addresses = parse_seed_addresses(value);
  if (name == "metered") settings.metered = parse_metered(value);
  if (name == "monthly-cap") settings.monthly_cap = parse_monthly_cap(value);
  if (name == "outage-limit")
    settings.outage_limit = std::chrono::ceil<std::chrono::seconds>(parse_duration(value)).count();
}

std::map<std::string, std::string> show(const Settings& settings) {
  const auto list = [](const auto& items) { return items.empty() ? "none" : fmt::format("{}", fmt::join(items, ",")); };
  const char* answer = settings.reports == true ? "on" : "off";
  return {{"fill", std::string(kFillNames.at(static_cast<size_t>(settings.fill)))},
          {"tags", list(settings.tags)},
          {"skip-tags", list(settings.skipped_tags)},
          {"reports", settings.reports ? answer : "ask"},
          {"quota", settings.quota == 0 ? "none" : format_size(settings.quota)},
          {"cap-in-play", format_speed_cap(settings.cap_in_play)},
          {"cap-out-of-play", format_speed_cap(settings.cap_out_of_play)},
          {"sharing", std::string(sharing_name(settings.sharing))},
          {"cap-upload", format_speed_cap(settings.cap_upload)},
          {"seeds", list(settings.seed_addresses)},
          {"metered", settings.metered ? "on" : "off"},
          {"monthly-cap", settings.monthly_cap == 0 ? "none" : format_size(settings.monthly_cap)},
          {"outage-limit", fmt::format("{}s", settings.outage_limit)}};
}

cli::Result config(const Arguments& arguments) {
  const InstallPaths paths = find_install(arguments.folder);
  const auto edit = [&](Choices& choices) { set(choices, paths, arguments.name, arguments.value); };
  const Choices settings = arguments.value.empty() ? load_choices(paths) : change_settings(paths, edit, terminal());
  if (!arguments.value.empty()) note_idle_setting(paths, settings, arguments.name);
  const bool shares = offers_sharing(paths);
  Json json;
  std::string text;
  for (const auto& [name, value] : show(settings)) {
    if (arguments.name.empty() ? is_about_sharing(name) && !shares : name != arguments.name) continue;
    json[name] = value;
    text += fmt::format("{} {}\n", name, value);
  }
  return {json, text};
}

}  // namespace

void add_config(cli::Program& program) {
  program.add<Arguments>(
      "config", "Show or change the player's settings",
      [](cli::Command& command, Arguments& arguments) {
        std::vector<std::string> names;
        for (const auto& [name, value] : show({})) names.push_back(name);
        declare_folder(command, arguments.folder)
            .choice("NAME", arguments.name, names, "The setting")
            .text("VALUE", arguments.value, "Its new value")
            .example("sprout config ~/Games/kart tags lang:de,hd");
      },
      &config);
}

}  // namespace sprout::launcher
