#pragma once

#include "server_tools/simulate/game.hpp"

namespace sprout::ops::simulation {

// Why a game had to wait for a file, and what the studio can do.
struct Cause {
  std::string_view id;
  std::string_view reason;
  std::string_view remedy;
};

struct Blame {
  std::string path;
  uint64_t size = 0;
  const Cause* cause = nullptr;
  Clock::duration waited{};  // in the trace that waited longest for it
};

class Blamer {
 public:
  explicit Blamer(const ReleasePages& release);

  // The waits of one trace.
  void add(const std::vector<Span>& waits);
  // Longest wait first.
  std::vector<Blame> ranked() const;

 private:
  const Cause& cause_of(const Span& wait, const std::optional<Entry>& entry) const;

  const ReleasePages& release_;
  std::unordered_set<std::string> predicted_;
  std::map<std::pair<std::string, std::string_view>, Blame> blamed_;  // by path and cause
};

}  // namespace sprout::ops::simulation
