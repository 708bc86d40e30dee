#pragma once

#include "core/format/install.hpp"

// Release notes: a studio's UTF-8 text about one version. Show it as text, never as markup.
namespace sprout {

inline constexpr size_t kMaxNotesSize = 64'000;

struct ReleaseNotes {
  std::string version;  // as a channel names it: see split_build_name()
  Hash hash;
  std::string text;
};

inline std::string notes_object(std::string_view version, const Hash& hash) {
  return fmt::format("notes/{}/{}", version, hash.hex());
}

// Those of the last few versions that the channel offered this install, newest first. Needs no network. A damaged file
// reads as empty.
std::vector<ReleaseNotes> load_notes(const InstallPaths& paths);
// For sproutd alone.
void save_notes(const InstallPaths& paths, const std::vector<ReleaseNotes>& notes);

}  // namespace sprout
