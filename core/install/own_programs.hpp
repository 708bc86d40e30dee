#pragma once

#include <functional>

#include "core/format/bundle.hpp"
#include "core/format/install.hpp"

// The programs that an installer gives an install. Each set lies in a folder of its own that never changes, so
// replacing one small record switches them all, and no running program is ever overwritten.
namespace sprout {

// Each set is named by the hash of its bundle.
struct ProgramSets {
  Hash current;
  std::optional<Hash> previous;  // kept until the current ones have opened their window
  std::optional<Hash> next;      // unpacked by sproutd, for the starter to try
  std::vector<Hash> refused;     // failed to start, and are never fetched again

  bool operator==(const ProgramSets&) const = default;
};

class OwnPrograms {
 public:
  explicit OwnPrograms(const InstallPaths& paths);

  // Chooses among the sets, and is what the menu entry and the player run.
  const std::string& starter() const { return starter_; }
  const std::string& root() const { return root_; }
  std::string folder(const Hash& set) const;
  // Held shared by each starter while its program runs.
  std::string use_lock() const;

  // Empty for an install that has no programs of its own, or whose record is damaged.
  std::optional<ProgramSets> load() const;
  // Atomic among processes, and durable.
  void change(const std::function<void(ProgramSets&)>& edit) const;
  // Atomic and durable. Mends a set that is there already.
  void unpack(const Hash& set, const Bundle& files) const;
  // Removes what it can of the sets that the record does not name.
  void remove_unused() const;

 private:
  std::string root_;
  std::string starter_;
};

}  // namespace sprout
