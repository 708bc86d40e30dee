#pragma once

#include <mutex>

#include "core/units.hpp"
#include "server_tools/repo/repo.hpp"

// How writers and gc keep out of each other's way. Both enter objects in one ledger, which changes by compare-and-swap,
// so an object is either claimed before gc condemns it, or is seen to be condemned.
namespace sprout::ops {

// What a command builds on or has written, and no channel names yet. gc keeps these objects, and all that a claimed
// layout needs. The claim of a command that was killed lapses after a day. Thread-safe.
class Claim {
 public:
  explicit Claim(Repo& repo);
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim();

  // Waits while gc is removing one of them, so look whether they exist only afterwards. Fails if the claim has lapsed.
  void add(const ObjectNames& objects);

 private:
  Repo& repo_;
  std::string id_;
  std::mutex mutex_;
  bool entered_ = false;
};

// The objects that one gc may remove. Until it ends, nobody can claim them.
class Sweep {
 public:
  // Waits for any other sweep to end.
  Sweep(Repo& repo, const ObjectNames& condemned);
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep();

  // What was claimed when it began.
  const ObjectNames& claimed() const { return claimed_; }
  // Shows that it still runs: call it often, and before each removal. Fails if it was taken for dead. Thread-safe.
  void renew();

 private:
  Repo& repo_;
  std::string id_;
  ObjectNames claimed_;
  std::mutex mutex_;
  Clock::time_point renewed_;
};

// What is claimed now. It changes nothing.
ObjectNames claimed_objects(const Repo& repo);

}  // namespace sprout::ops
