#include "server_tools/init/proposal.hpp"

#include "core/format/json.hpp"
#include "core/units.hpp"

namespace sprout::ops {
namespace {

// A JSON string is a TOML string too.
std::string quote(const std::string& text) { return to_text(Json(text)); }

std::string pattern_list(const FileGroup& group) {
  const bool one_line = group.patterns.size() <= 3;
  std::string list;
  for (const std::string& pattern : group.patterns) {
    list += one_line ? (list.empty() ? "" : ", ") + quote(pattern) : fmt::format("\n  {},", quote(pattern));
  }
  return fmt::format("[{}{}]", list, one_line ? "" : "\n");
}

std::string amount(const FileGroup& group) {
  return fmt::format("{} file{}, {}", group.files, group.files == 1 ? "" : "s", format_size(group.bytes));
}

std::string launch_table(const std::string& platform, const GameProgram& program) {
  const std::string table = fmt::format("\n[launch.{}]\ncommand = [{}]\n", platform, quote(program.path));
  if (program.links_libsprout) return table + "# The game links libsprout, so it needs no mount.\n";
  if (platform == "linux") return table + "mount = true  # the game does not link libsprout\n";
  return table + "# The game does not link libsprout, so on Windows it is installed with --plain, and not streamed.\n";
}

std::string launch_tables(const Survey& survey) {
  if (survey.programs.empty()) {
    return "\n# No program was found. `sprout play` needs one:\n"
           "# [launch]\n"
           "# command = [\"bin/game\"]\n"
           "# mount = true  # if the game does not link libsprout\n";
  }
  std::string text;
  for (const auto& [platform, program] : survey.programs) text += launch_table(platform, program);
  return text;
}

std::string image_rule(std::string_view what, const FileGroup& images, const FileGroup& exact,
                       std::string_view stand_in) {
  if (images.files == 0) return "";
  std::string text = fmt::format(
      "\n# {} that a low-detail copy may stand in for until they arrive: {}.\n"
      "# List under `except` every image that the game reads as data, such as a height map or a collision mask.\n"
      "[[rule]]\nmatch = {}\n",
      what, amount(images), pattern_list(images));
  if (exact.files > 0) {
    text += fmt::format("# By their names these are data, fonts or interface: {}.\nexcept = {}\n", amount(exact),
                        pattern_list(exact));
  }
  return fmt::format("{}stand_in = {}\n", text, stand_in);
}

std::string stand_in_rules(const Survey& survey) {
  std::string text = image_rule(
      "Images", survey.images, survey.exact_images,
      survey.has_meshes ? R"("smaller-image"  # "blurred-image" keeps the pixel size, for sprite sheets)"
                        : R"("blurred-image"  # keeps the pixel size; "smaller-image" is smaller, for textures)");
  text += image_rule("Textures", survey.textures, survey.exact_textures,
                     R"("smaller-image"  # one of their own mip levels)");
  if (survey.convertible_music.files > 0) {
    text += fmt::format(
        "\n# Music that may play at a low rate until it arrives: {}.\n[[rule]]\nmatch = {}\n"
        "stand_in = \"low-rate-audio\"  # \"silence\" takes almost no bytes\n",
        amount(survey.convertible_music), pattern_list(survey.convertible_music));
  }
  if (survey.models.files == 0) return text;
  return text + fmt::format(
                    "\n# Models: {}. Give this only to those that the game does not also use for collisions.\n"
                    "# [[rule]]\n# match = [{}]\n# stand_in = \"simpler-mesh\"\n",
                    amount(survey.models), quote(*survey.models.patterns.rbegin()));
}

std::string late_rule(std::string_view what, const FileGroup& group) {
  if (group.files == 0) return "";
  return fmt::format(
      "\n# {} is fetched last, unless the game asks for it: {}.\n[[rule]]\nmatch = {}\npriority = \"low\"\n", what,
      amount(group), pattern_list(group));
}

std::string language_rules(const Survey& survey) {
  if (survey.languages.empty()) return "";
  std::string text =
      "\n# Languages. To fetch only those that a player picks, add optional_tags = [\"lang:*\"] at the top.";
  for (const auto& [code, group] : survey.languages) {
    if (code.substr(0, code.find_first_of("_-")) == "en") continue;  // most games fall back on it
    text += fmt::format("\n[[rule]]\nmatch = {}\npriority = \"low\"\ntags = [{}]\n", pattern_list(group),
                        quote("lang:" + code));
  }
  return text.ends_with('\n') ? text : "";
}

}  // namespace

std::string propose_config(const Survey& survey) {
  return fmt::format(
             "# Proposed by `sprout-ops init` from {}. It goes by names, so check each part.\n"
             "# Where several rules match a file, the later one wins. docs/config.md explains every key.\n\n"
             "name = {}\n"
             "boot_budget = \"30MB\"  # the whole first download, Sprout's own programs included\n",
             amount(survey.all), quote(survey.name)) +
         launch_tables(survey) + stand_in_rules(survey) + late_rule("Music", survey.music) +
         late_rule("Video", survey.video) + language_rules(survey);
}

}  // namespace sprout::ops
