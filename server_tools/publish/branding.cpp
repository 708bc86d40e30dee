#include "server_tools/publish/branding.hpp"

#include <boost/endian/conversion.hpp>

#include "core/files.hpp"
#include "core/format/binary.hpp"
#include "server_tools/stand_ins/jpeg.hpp"
#include "server_tools/stand_ins/png.hpp"

namespace sprout::ops {
namespace {

constexpr uint64_t kMaxImageSize = 4'000'000;
constexpr uint32_t kIconSide = 256;

// Making a smaller copy decodes all of the image, which is the test of it.
Image smaller(ByteView image, const std::string& path) {
  if (!is_png(image) && !is_jpeg(image)) fail(Fault::invalid, "{} is not a PNG or JPEG image", path);
  const ImageSize at_most{kIconSide, kIconSide};
  try {
    return is_png(image) ? decode_png(image, at_most) : decode_jpeg(image, at_most);
  } catch (const Error& error) {
    fail(Fault::invalid, "{} cannot be shown: {}", path, error.what());
  }
}

Bytes load_icon(const std::string& path) {
  Bytes image = read_file(path, kMaxImageSize);
  if (!is_png(image)) fail(Fault::invalid, "the icon {} is not a PNG image; save it as one", path);
  const Image shrunk = smaller(image, path);
  const ImageSize size = png_size(image);
  if (size.width != size.height) {
    fail(Fault::invalid, "the icon {} is {} by {} pixels; make it square", path, size.width, size.height);
  }
  return size.width > kIconSide ? encode_png(shrunk) : image;
}

}  // namespace

ImageSize png_size(ByteView png) {
  BinaryReader in(png, "the icon");
  in.raw(16);  // the signature, and the first chunk's length and type
  return {boost::endian::big_to_native(in.fixed<uint32_t>()), boost::endian::big_to_native(in.fixed<uint32_t>())};
}

void apply_look(const LauncherLook& look, Branding& branding) {
  if (!look.studio.empty()) branding.studio = look.studio;
  if (!look.icon.empty()) branding.icon = load_icon(look.icon);
  if (look.banner.empty()) return;
  branding.banner = read_file(look.banner, kMaxImageSize);
  smaller(branding.banner, look.banner);
}

uint64_t room_for_branding(ByteView stored) {
  return stored.empty() ? 0 : stored.size() + decode_branding(stored).icon.size();
}

Bytes branding_of(const Config& config) {
  Branding branding;
  apply_look(config.launcher, branding);
  return branding == Branding() ? Bytes() : encode(branding);
}

}  // namespace sprout::ops
