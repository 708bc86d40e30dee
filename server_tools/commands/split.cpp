#include "server_tools/split/split.hpp"

#include <algorithm>
#include <charconv>

#include "core/os/file.hpp"
#include "core/path.hpp"
#include "core/printable.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/publish/notices.hpp"

namespace sprout::ops {
namespace {

struct SplitArguments {
  SplitOptions options;
  std::string cell_size;
  std::string largest;
};

double parse_length(std::string_view option, std::string_view typed) {
  const std::string_view text = typed.substr(0, typed.find_last_not_of(" m") + 1);
  double length = 0;
  const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), length);
  if (parsed.ptr != text.data() + text.size() || !std::isnormal(length) || length < 0) {
    fail(Fault::invalid, "{} cannot be '{}'; give a length in metres, such as 70 or 12.5", option, typed);
  }
  return length;
}

std::string describe(const Split& split, const SplitOptions& options) {
  const SplitFile& base = split.files[0];
  std::string text = fmt::format("Wrote {} cell{} and the base world to {}.\n", split.files.size() - 1,
                                 split.files.size() == 2 ? "" : "s", options.out);
  if (const auto cells = std::span(split.files).subspan(1); !cells.empty()) {
    const SplitFile& largest = *std::ranges::max_element(cells, {}, &SplitFile::size);
    text += fmt::format("The largest is {}, with {}.\n", largest.path, format_size(largest.size));
  }
  if (!base.objects.empty()) {
    std::vector<std::string> names = base.objects;
    for (std::string& name : names) name = printable(name);
    text += fmt::format("The base world takes {}, for:{}\n", format_size(base.size), indented_list(names));
  }
  return text +
         fmt::format(
             "To fetch each cell's images with it, add this to sprout.toml, with both paths as your build has them:\n"
             "  [[rule]]\n  table = {}\n  under = {}",
             to_text(join(name_of(os::absolute(options.out)), kTiesTable)),
             to_text(name_of(os::absolute(options.out))));
}

cli::Result split(SplitArguments arguments) {
  SplitOptions& options = arguments.options;
  options.cell_size = parse_length("--cell-size", arguments.cell_size);
  options.largest = arguments.largest.empty() ? options.cell_size : parse_length("--largest", arguments.largest);
  const Split made = split_scene(options);
  if (made.other_scenes > 0)
    cli::tell(fmt::format("warning: only the default scene is split, and {} more left out", made.other_scenes));
  Json files = Json::array();
  for (const SplitFile& file : made.files) {
    files.push_back(
        {{"path", file.path}, {"size", file.size}, {"objects", file.objects}, {"resources", file.resources}});
  }
  const Json base = files[0];
  files.erase(0);
  return {{{"cell_size", options.cell_size}, {"base", base}, {"cells", files}, {"table", kTiesTable}},
          describe(made, options)};
}

}  // namespace

void add_split(cli::Program& program) {
  const auto declare = [](cli::Command& command, SplitArguments& arguments) {
    command.text("SCENE", arguments.options.scene, "A .glb or .gltf file", cli::Need::required)
        .text("--cell-size", arguments.cell_size, "The side of a cell, in metres", cli::Need::required)
        .text("--out", arguments.options.out, "A new folder for base.glb, cells/, textures/ and ties.csv",
              cli::Need::required)
        .text("--largest", arguments.largest, "Wider objects go to the base world; by default, the cell size")
        .example("sprout-ops split world.glb --cell-size 70 --out build/world");
  };
  program.add<SplitArguments>("split", "Cut a glTF scene into cells and a base world", declare, split);
}

}  // namespace sprout::ops
