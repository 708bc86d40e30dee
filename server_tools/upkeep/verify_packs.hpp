#pragma once

#include <map>

#include "server_tools/upkeep/layout_contents.hpp"
#include "server_tools/upkeep/verify.hpp"

namespace sprout::ops {

// Gathers what the layouts expect of each pack, so that a pack is read once however many share it.
class PackCheck {
 public:
  explicit PackCheck(const Repo& repo) : repo_(repo) {}

  // Fails if the layout's lists cannot be read.
  void expect(const StoredRelease& stored);
  void run(bool quick, Verified& verified, Findings& findings) const;

 private:
  struct User {
    ReleaseRef ref;
    std::vector<DecodingDictionary> dictionaries;
  };
  struct Expected {
    uint64_t end = 0;
    std::set<size_t> users;
    std::map<std::pair<Location, Hash>, std::pair<uint32_t, size_t>> chunks;  // with its size and its first user
  };

  // What is wrong with the pack, if anything.
  std::optional<std::string> fault_of(const PackId& pack, const Expected& expected, uint64_t size, bool quick) const;
  std::set<std::string> versions_hit(const Expected& expected) const;

  const Repo& repo_;
  std::vector<User> users_;
  std::map<PackId, Expected> packs_;
};

}  // namespace sprout::ops
