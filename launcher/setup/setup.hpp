#pragma once

#include <optional>

#include "core/format/branding.hpp"
#include "core/format/install.hpp"

namespace sprout::launcher {
class Audience;
}

// Installing from an installer file: the same for the window and the terminal.
//
// The starter (launcher/starter) runs the window in four ways:
//   sprout-window --installer FILE    the installer was opened
//   sprout-window DIR                 the menu entry
//   sprout-window DIR --uninstall     the system's list of programs: ask, then uninstall
//   sprout-window --version           must exit with 0 and open nothing: it proves new programs before they are used
// A window that finds no display exits with kNoDisplay, and the same then happens on the terminal.
// An install's branding comes from load_branding(). Self-update needs nothing of the window.
namespace sprout::launcher::setup {

inline constexpr int kNoDisplay = 69;

// What an installer file would install.
struct Offer {
  Branding branding;
  std::string version;
  std::string folder;          // the default
  bool installed = false;      // `folder` holds this game already
  uint64_t download = 0;       // before first play: 0 unless it is a stub or plain
  uint64_t disk = 0;           // needed before first play
  uint64_t full_download = 0;  // for the whole game, beyond what the file holds
  uint64_t full_disk = 0;
  bool plain = false;  // the studio chose a plain install
  // Not empty if the game needs a mount and this machine cannot make one: the cause and the remedy. Offer
  // Choice::plain.
  std::string mount_problem;
};

struct Choice {
  std::string folder;
  bool plain = false;              // ordinary files, which needs the whole download before first play
  std::optional<FillPolicy> fill;  // background download
  bool menu_entry = true;
};

// A folder as a player types it, or as a file manager's "copy as path" writes it: perhaps in quotes, or from ~.
std::string typed_folder(std::string text);

// Quick: it reads the file's contents page and branding, and uses no network. Fault::corrupt for a cut or damaged file.
Offer read_offer(const std::string& installer);
// Returns once the game is playable and in the menu. After any failure or a stop, calling it again resumes.
// Progress, notes and the request to stop go through the audience.
InstallPaths install(const std::string& installer, const Choice& choice, Audience& audience);

// To uninstall, call launcher::uninstall (launcher/actions/upkeep.hpp): it also removes the menu entry and the
// programs, even the calling one.

}  // namespace sprout::launcher::setup
