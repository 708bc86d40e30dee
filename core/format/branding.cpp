#include "core/format/branding.hpp"

#include "core/files.hpp"
#include "core/format/install.hpp"

namespace sprout {
namespace {

constexpr uint8_t kFormat = 1;
constexpr const char* kFile = "branding";

}  // namespace

Bytes encode(const Branding& branding) {
  BinaryWriter out;
  out.fixed(kFormat);
  for (const Bytes* part : {&branding.game, &branding.studio, &branding.icon, &branding.banner}) out.counted(*part);
  return out.take();
}

Branding decode_branding(ByteView bytes) {
  BinaryReader in(bytes, "the branding");
  in.version(kFormat);
  Branding branding;
  for (Bytes* part : {&branding.game, &branding.studio, &branding.icon, &branding.banner}) *part = in.counted();
  return branding;
}

Branding load_branding(const InstallPaths& paths) {
  try {
    return decode_branding(read_file(paths.own(kFile)));
  } catch (const Error&) {
    return {};
  }
}

void save_branding(const InstallPaths& paths, const Branding& branding) {
  replace_file(paths.own(kFile), encode(branding));
}

}  // namespace sprout
