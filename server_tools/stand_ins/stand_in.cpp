#include "server_tools/stand_ins/stand_in.hpp"

#include <fmt/format.h>

#include "core/config/fields.hpp"
#include "core/crypto/sha256.hpp"
#include "core/files.hpp"
#include "core/format/wav.hpp"
#include "server_tools/gltf/document.hpp"
#include "server_tools/stand_ins/command.hpp"
#include "server_tools/stand_ins/dds.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/ktx2.hpp"
#include "server_tools/stand_ins/mesh.hpp"
#include "server_tools/stand_ins/ogg.hpp"
#include "server_tools/stand_ins/placeholder.hpp"
#include "server_tools/stand_ins/png.hpp"
#include "server_tools/stand_ins/wav.hpp"

namespace sprout::ops {
namespace {

using Kind = StandInRule::Kind;

constexpr uint32_t kMakerVersion = 1;  // raise it when the makers' output changes
constexpr size_t kHeadSize = 64;
constexpr size_t kLeastSaving = 1000;

// Makes one kind of stand-in for one format.
struct Maker {
  Kind kind;
  std::string_view format;
  bool (*recognises)(ByteView head);
  Bytes (*make)(ByteView file, const StandInRule& rule);
  uint64_t most_percent = 50;  // of the finer level's size, for it to be worth fetching
};

constexpr auto kMakers = std::to_array<Maker>({
    {Kind::smaller_image, "PNG", is_png, png_stand_in},
    {Kind::smaller_image, "JPEG", is_jpeg, jpeg_stand_in},
    {Kind::smaller_image, "DDS", is_dds, dds_stand_in},
    {Kind::smaller_image, "KTX2", is_ktx2, ktx2_stand_in},
    {Kind::blurred_image, "PNG", is_png, png_stand_in},
    {Kind::blurred_image, "JPEG", is_jpeg, jpeg_stand_in},
    {Kind::low_rate_audio, "Ogg Vorbis", is_ogg, ogg_stand_in, 75},
    {Kind::low_rate_audio, "WAV", is_wav, wav_stand_in, 75},
    {Kind::silence, "Ogg Vorbis", is_ogg, ogg_stand_in},
    {Kind::silence, "WAV", is_wav, wav_stand_in},
    {Kind::simpler_mesh, "glTF", is_gltf, mesh_stand_in, 75},
    {Kind::placeholder, "PNG", is_png, image_placeholder},
    {Kind::placeholder, "JPEG", is_jpeg, image_placeholder},
    {Kind::placeholder, "Ogg Vorbis", is_ogg, ogg_stand_in},
    {Kind::placeholder, "WAV", is_wav, wav_stand_in},
    {Kind::placeholder, "glTF", is_gltf, scene_placeholder},
});

// By the first bytes, as a rule may also cover a huge archive.
const Maker& choose_maker(Kind kind, const std::string& source) {
  Bytes head(kHeadSize, '\0');
  head.resize(os::File(source, os::Open::read).read_at(0, head));
  std::vector<std::string_view> formats;
  for (const Maker& maker : kMakers) {
    if (maker.kind != kind) continue;
    if (maker.recognises(head)) return maker;
    formats.push_back(maker.format);
  }
  fail(Fault::invalid, "it is not in a format that this stand-in is made for: {}", fmt::join(formats, ", "));
}

StandIn as_stand_in(Bytes bytes) {
  const bool paddable = is_png(bytes) || is_jpeg(bytes);
  return {std::move(bytes), paddable};
}

Bytes read_supplied(const std::string& file) {
  const auto found = os::info_of_target(file);
  if (!found || found->kind != os::FileKind::file) fail(Fault::invalid, "there is no file {} to stand in for it", file);
  return read_file(file, kMaxStandInInput);
}

}  // namespace

std::string supplied_stand_in_file(const StandInRule& rule, const Config& config, std::string_view path) {
  return seen_from(config.folder, fill_in(rule.file, path));
}

uint32_t mix_recipe(uint32_t recipe, ByteView more) {
  return static_cast<uint32_t>(sha256(BinaryWriter().fixed(recipe).raw(more).view()).head()) | 1;
}

uint32_t stand_in_recipe(const StandInRule& rule, const Config& config) {
  if (rule.kind == Kind::supplied || rule.kind == Kind::bundle) return 0;
  if (rule.kind == Kind::command) return mix_recipe(0, command_identity(rule, config.folder));
  return mix_recipe(kMakerVersion,
                    BinaryWriter().fixed(rule.kind).fixed(rule.pixels).fixed(rule.rate).fixed(rule.percent).view());
}

std::optional<StandIn> make_stand_in(const StandInRule& rule, const Config& config, std::string_view path,
                                     const std::string& source, std::optional<uint64_t> finer_size) {
  if (rule.kind == Kind::supplied) return as_stand_in(read_supplied(supplied_stand_in_file(rule, config, path)));
  if (rule.kind == Kind::command) return as_stand_in(command_stand_in(rule, config.folder, path, source));
  const Maker& maker = choose_maker(rule.kind, source);
  const Bytes file = read_file(source, kMaxStandInInput);
  Bytes bytes = maker.make(file, rule);
  const uint64_t finer = finer_size.value_or(file.size());
  // A silent WAV is as long as the real one, but next to nothing on the wire.
  const uint64_t cost = rule.kind == Kind::silence && is_wav(bytes) ? 0 : bytes.size();
  if (cost * 100 > finer * maker.most_percent || cost + kLeastSaving > finer) return std::nullopt;
  return as_stand_in(std::move(bytes));
}

}  // namespace sprout::ops
