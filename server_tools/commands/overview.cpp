#include "server_tools/stand_ins/overview.hpp"

#include "core/files.hpp"
#include "core/path.hpp"
#include "core/units.hpp"
#include "server_tools/commands/commands.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/png.hpp"

namespace sprout::ops {
namespace {

struct OverviewArguments {
  std::string pattern;
  std::string out;
  int pixels = 16;
};

cli::Result overview(const OverviewArguments& arguments) {
  const std::string name = fold(arguments.out);
  if (!name.ends_with(".png") && !name.ends_with(".jpg") && !name.ends_with(".jpeg")) {
    fail(Fault::invalid, "cannot tell a format from {}; end the name in .png or .jpg", arguments.out);
  }
  if (arguments.pixels < 1) fail(Fault::invalid, "--pixels must be at least 1");
  const auto pixels = static_cast<uint32_t>(arguments.pixels);
  const Overview baked = bake_overview(arguments.pattern, pixels);
  const Bytes file = name.ends_with(".png") ? encode_png(baked.image) : encode_jpeg(baked.image);
  replace_file(arguments.out, file);
  const ImageSize size = baked.image.size;
  return {{{"file", arguments.out},
           {"size", file.size()},
           {"cells", baked.cells},
           {"first_x", baked.first_x},
           {"first_y", baked.first_y},
           {"columns", size.width / pixels},
           {"rows", size.height / pixels},
           {"pixels", pixels}},
          fmt::format("Baked {} of {} x {} cells into {}: {} x {} pixels, {}. Its top left is cell {}_{}.", baked.cells,
                      size.width / pixels, size.height / pixels, arguments.out, size.width, size.height,
                      format_size(file.size()), baked.first_x, baked.first_y)};
}

}  // namespace

void add_overview(cli::Program& program) {
  const auto declare = [](cli::Command& command, OverviewArguments& arguments) {
    command
        .text("PATTERN", arguments.pattern, "The cells' PNG or JPEG images, with {x} and {y} for their numbers",
              cli::Need::required)
        .text("--out", arguments.out, "The .png or .jpg file to write", cli::Need::required)
        .number("--pixels", arguments.pixels, "The side of each cell in it; by default, 16")
        .example("sprout-ops overview 'build/ground/{x}_{y}.png' --out build/overview.jpg");
  };
  program.add<OverviewArguments>("overview", "Bake the cells' images into one, for far terrain", declare, overview);
}

}  // namespace sprout::ops
