#pragma once

#include "core/config/config.hpp"
#include "core/format/install_plan.hpp"
#include "server_tools/publish/effort.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

struct InstallerOptions {
  std::string out;
  std::string url;
  std::string ca;                 // PEM certificates
  std::optional<Digest<32>> key;  // which the channel must descend from
  std::string channel;
  std::string platform;
  std::string programs;  // their folder, if not the one built with sprout-ops
  std::string login;     // a private game's login program, to carry
  std::string name;      // these two replace what was published
  LauncherLook look;
  std::optional<uint64_t> budget;  // in place of the published boot_budget
  bool stub = false;
  bool plain = false;
  Effort effort = Effort::normal;
  std::function<void()> before_packing = [] {};  // the programs, if the channel has none
};

struct MadeInstaller {
  InstallPlan plan;
  std::string name;
  bool published_programs = false;  // they are the channel's, not the folder's
  uint64_t size = 0;
  uint64_t programs_size = 0;  // with the starter
  uint64_t login_size = 0;
  uint64_t branding_size = 0;
  uint64_t budget = 0;

  uint64_t boot_set_size() const { return size - programs_size - login_size - branding_size; }
};

// Writes the file whole, or not at all. Refuses one that would pass the release's boot_budget.
MadeInstaller make_installer(const Repo& repo, const InstallerOptions& options);

}  // namespace sprout::ops
