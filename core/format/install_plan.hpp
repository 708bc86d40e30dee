#pragma once

#include "core/format/release.hpp"

namespace sprout {

// What an installer installs, and from where the rest comes.
struct InstallPlan {
  std::string url;
  std::string ca;  // PEM certificates trusted beside the system's
  std::string channel;
  std::string repo;  // its id
  Digest<32> key;
  ReleaseRef release;  // the channel's, when the installer was made
  bool stub = false;   // the file holds nothing of the release
  bool plain = false;
  bool mount = false;              // the game needs one
  std::vector<std::string> login;  // the command of the login program that the file carries, if it does
  // As the release's documents state them.
  uint64_t boot_download = 0;
  uint64_t full_download = 0;
  uint64_t boot_disk = 0;  // with the programs
  uint64_t full_disk = 0;
};

Bytes encode(const InstallPlan& plan);
InstallPlan decode_install_plan(ByteView text);

}  // namespace sprout
