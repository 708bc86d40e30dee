#pragma once

#include <string>

#include "core/bytes.hpp"

namespace sprout {

class InstallPaths;

// How the installer and the launcher present a game.
struct Branding {
  std::string game;
  std::string studio;  // may be empty
  Bytes icon;          // a square PNG; may be empty
  Bytes banner;        // a PNG or a JPEG; may be empty

  bool operator==(const Branding&) const = default;
};

Bytes encode(const Branding& branding);
Branding decode_branding(ByteView bytes);

// What the installer left in an install. All empty if `sprout install` made it, or if the file is damaged.
Branding load_branding(const InstallPaths& paths);
void save_branding(const InstallPaths& paths, const Branding& branding);

}  // namespace sprout
