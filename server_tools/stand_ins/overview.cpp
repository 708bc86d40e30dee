#include "server_tools/stand_ins/overview.hpp"

#include <algorithm>
#include <charconv>

#include "core/files.hpp"
#include "core/parallel.hpp"
#include "core/path.hpp"
#include "core/progress.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/png.hpp"
#include "server_tools/stand_ins/stand_in.hpp"

namespace sprout::ops {
namespace {

constexpr int64_t kMaxSide = 16'384;  // what graphics cards hold

struct CellImage {
  std::string path;
  int32_t x = 0;
  int32_t y = 0;
};

bool read_numbers(std::string_view pattern, std::string_view name, CellImage& cell) {
  while (!pattern.empty() && !name.empty()) {
    if (pattern.starts_with("{x}") || pattern.starts_with("{y}")) {
      const auto parsed = std::from_chars(name.data(), name.data() + name.size(), pattern[1] == 'x' ? cell.x : cell.y);
      if (parsed.ec != std::errc()) return false;
      name.remove_prefix(static_cast<size_t>(parsed.ptr - name.data()));
      pattern.remove_prefix(3);
    } else {
      if (pattern[0] != name[0]) return false;
      name.remove_prefix(1);
      pattern.remove_prefix(1);
    }
  }
  return pattern.empty() && name.empty();
}

// The numbers may be in folders' names too.
void find_cells(const CellImage& above, std::string_view rest, std::vector<CellImage>& cells) {
  const auto found = os::info_of_target(above.path);
  if (!found || found->kind != (rest.empty() ? os::FileKind::file : os::FileKind::folder)) return;
  if (rest.empty()) return cells.push_back(above);
  const std::string_view pattern = take_name(rest);
  for (const std::string& name : os::list(above.path)) {
    CellImage below{join(above.path, name), above.x, above.y};
    if (read_numbers(pattern, name, below)) find_cells(below, rest, cells);
  }
}

std::vector<CellImage> find_cells(std::string pattern) {
  std::ranges::replace(pattern, '\\', '/');
  const size_t x = pattern.find("{x}");
  const size_t y = pattern.find("{y}");
  if (std::max(x, y) == std::string::npos) {
    fail(Fault::invalid, "the pattern '{}' needs both {{x}} and {{y}}, as in cells/{{x}}_{{y}}.png", pattern);
  }
  const size_t fixed = pattern.rfind('/', std::min(x, y)) + 1;
  std::vector<CellImage> cells;
  find_cells({os::absolute(pattern.substr(0, fixed) + ".")}, std::string_view(pattern).substr(fixed), cells);
  if (cells.empty()) fail(Fault::not_found, "no file matches '{}'; {{x}} and {{y}} stand for whole numbers", pattern);
  const auto place = [](const CellImage& cell) { return std::pair(cell.x, cell.y); };
  std::ranges::sort(cells, {}, place);
  if (const auto twin = std::ranges::adjacent_find(cells, {}, place); twin != cells.end()) {
    fail(Fault::invalid, "{} and {} are the same cell; remove one", twin->path, std::next(twin)->path);
  }
  return cells;
}

Image read_cell(const std::string& path, ImageSize at_most) {
  const Bytes file = read_file(path, kMaxStandInInput);
  try {
    if (!is_png(file) && !is_jpeg(file)) fail(Fault::invalid, "it is not a PNG or JPEG image");
    return is_png(file) ? decode_png(file, at_most) : decode_jpeg(file, at_most);
  } catch (const Error& error) {
    fail(error.fault(), "{}: {}", path, error.what());
  }
}

}  // namespace

Overview bake_overview(const std::string& pattern, uint32_t pixels) {
  const std::vector<CellImage> cells = find_cells(pattern);
  const auto [top, bottom] = std::ranges::minmax_element(cells, {}, &CellImage::y);
  Overview overview{.first_x = cells.front().x, .first_y = top->y, .cells = cells.size()};
  const int64_t columns = cells.back().x - overview.first_x + 1;
  const int64_t rows = bottom->y - overview.first_y + 1;
  if (std::max(columns, rows) * pixels > kMaxSide) {
    fail(Fault::invalid, "{} x {} cells of {} pixels pass the limit of {} pixels a side; lower --pixels", columns, rows,
         pixels, kMaxSide);
  }
  Image& image = overview.image;
  image.size = {static_cast<uint32_t>(columns * pixels), static_cast<uint32_t>(rows * pixels)};
  image.pixels.resize(image.size.area());
  Progress progress("Baking", cells.size(), Progress::Unit::items);
  pipeline(
      cells.size(),
      [&](size_t i) {
        return read_cell(cells[i].path, {pixels, pixels});
      },
      [&](size_t i, const Image& cell) {
        const size_t left = static_cast<size_t>(cells[i].x - overview.first_x) * pixels;
        const size_t first_row = static_cast<size_t>(cells[i].y - overview.first_y) * pixels;
        for (uint32_t y = 0; y < pixels; ++y) {
          stretch_row(cell, {pixels, pixels}, y, {&image.pixels[(first_row + y) * image.size.width + left], pixels});
        }
        progress.advance(1);
      });
  return overview;
}

}  // namespace sprout::ops
