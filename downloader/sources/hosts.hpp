#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <set>

#include "core/format/chunk.hpp"
#include "downloader/sources/host.hpp"

namespace sprout::downloader {

// The install's own address and its mirrors, and the choice between them. Speed is measured only on bytes that are
// needed anyway: now and then a host has a trial, in which it serves a slice of a background request. Thread-safe.
class Hosts {
 public:
  using Names = std::set<std::string>;
  struct Need {
    PackId pack;
    uint64_t size = 0;
    bool urgent = false;
  };
  struct Choice {
    std::string url;
    uint64_t size = 0;  // how much of the need to ask it for
    bool trial = false;
    bool was_failing = false;
  };

  // What is known of those that stay is kept.
  void list(const std::string& own, const std::vector<std::string>& mirrors);
  size_t size() const;
  // The install's own first.
  std::vector<Host> all() const;
  // Best first, for a small object.
  std::vector<std::string> ranked(Clock::time_point now) const;

  // Empty if none is left to ask.
  std::optional<Choice> choose(const Need& need, const Names& excluded, Clock::time_point now);
  bool has_sound(const Need& need, const Names& excluded, Clock::time_point now) const;
  // Whether one would do much better than `rate` bytes a second, or than no answer at all.
  bool has_better(const Need& need, std::optional<double> rate, const Names& excluded, Clock::time_point now) const;

  // Does nothing if the host is no longer listed.
  void change(const std::string& url, const std::function<void(Host&)>& edit);
  // Time spent downloading from the best host, which earns the next trial.
  void worked(Seconds time);
  // Remembers who sends these bytes, so that damage in them can be put down to it.
  void serving(const std::string& url, const PackId& pack, Range range);
  void damaged(const Location& piece, Clock::time_point now);

 private:
  struct Served {
    std::string url;
    PackId pack;
    Range range;
  };

  std::string sender_of(const Location& piece) const;
  const Host* best(const Need& need, const Names& excluded, Clock::time_point now) const;

  mutable std::mutex mutex_;
  std::vector<Host> hosts_;
  std::string favourite_;
  Seconds worked_{};
  std::deque<Served> served_;  // newest first
};

// The measures last from one run to the next, so that a short one does not start blind. Neither throws.
void load_measures(const std::string& path, Hosts& hosts);
void save_measures(const std::string& path, const Hosts& hosts);

}  // namespace sprout::downloader
