#pragma once

#include "core/codec/transform.hpp"

// Godot 3 imports a WAV file as a resource that holds the bare samples, and exports that into its pack.
namespace sprout {

struct GodotSound {
  std::string name;
  Range samples;  // of 16 bits
  uint8_t channels = 1;
};

// Ascending and disjoint. None if the file is no such pack; a damaged one may throw.
std::vector<GodotSound> list_godot_sounds(const FileView& pack);

}  // namespace sprout
