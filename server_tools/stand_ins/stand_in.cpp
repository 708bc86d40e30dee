#include "server_tools/stand_ins/stand_in.hpp"

#include "core/config/fields.hpp"
#include "core/files.hpp"
#include "core/path.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/png.hpp"

namespace sprout::ops {
namespace {

using Kind = StandInRule::Kind;

constexpr uint32_t kMakerVersion = 1;  // raise it when the makers' output changes
constexpr uint64_t kMaxInputSize = 500'000'000;
constexpr size_t kLeastSaving = 1000;

bool is_image(ByteView file) { return is_png(file) || is_jpeg(file); }

bool is_image_rule(const StandInRule& rule) {
  return rule.kind == Kind::smaller_image || rule.kind == Kind::blurred_image;
}

StandIn supplied_stand_in(const StandInRule& rule, const Config& config, std::string_view path) {
  const std::string file = supplied_stand_in_file(rule, config, path);
  const auto found = os::info_of_target(file);
  if (!found || found->kind != os::FileKind::file) fail(Fault::invalid, "there is no file {} to stand in for it", file);
  Bytes bytes = read_file(file, kMaxInputSize);
  const bool paddable = is_image(bytes);
  return {std::move(bytes), paddable};
}

std::optional<StandIn> image_stand_in(const StandInRule& rule, const std::string& source) {
  // A rule may also cover a huge archive, which is then not read.
  std::array<char, 8> head{};
  if (!is_image({head.data(), os::File(source, os::Open::read).read_at(0, head)})) {
    fail(Fault::invalid, "it is not a PNG or JPEG image");
  }
  const Bytes file = read_file(source, kMaxInputSize);
  Bytes bytes = is_png(file) ? png_stand_in(file, rule) : jpeg_stand_in(file, rule);
  if (bytes.size() > file.size() / 2 || bytes.size() + kLeastSaving > file.size()) return std::nullopt;
  return StandIn{std::move(bytes), true};
}

}  // namespace

std::string supplied_stand_in_file(const StandInRule& rule, const Config& config, std::string_view path) {
  return seen_from(config.folder, fill_in(rule.file, path));
}

uint32_t stand_in_recipe(const StandInRule& rule) {
  return is_image_rule(rule) ? kMakerVersion << 20 | static_cast<uint32_t>(rule.kind) << 16 | rule.pixels : 0;
}

std::optional<StandIn> make_stand_in(const StandInRule& rule, const Config& config, std::string_view path,
                                     const std::string& source) {
  if (rule.kind == Kind::supplied) return supplied_stand_in(rule, config, path);
  return is_image_rule(rule) ? image_stand_in(rule, source) : std::nullopt;
}

}  // namespace sprout::ops
