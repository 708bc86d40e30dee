#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace sprout::ops {

// Files of one sort, and the patterns that cover them.
struct FileGroup {
  std::set<std::string> patterns;
  uint64_t files = 0;
  uint64_t bytes = 0;
};

struct GameProgram {
  std::string path;
  bool links_libsprout = false;
};

// What a build seems to hold, going by names and the first bytes of programs.
struct Survey {
  std::string name;
  FileGroup all;
  std::map<std::string, GameProgram> programs;  // by platform, the one likeliest to be the game
  FileGroup images;                             // large enough to be worth a stand-in
  FileGroup exact_images;                       // likely to be data, text or interface, which a stand-in would break
  FileGroup textures;                           // DDS and KTX2, which hold their own smaller levels
  FileGroup exact_textures;
  FileGroup models;  // glTF, large enough to be worth a stand-in
  bool has_meshes = false;
  std::map<std::string, FileGroup> languages;  // by code
  FileGroup music;
  FileGroup convertible_music;  // Ogg and WAV
  FileGroup video;
};

Survey survey_build(const std::string& build);

}  // namespace sprout::ops
