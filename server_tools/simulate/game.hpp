#pragma once

#include <unordered_set>

#include "core/install/mount_plan.hpp"
#include "server_tools/simulate/client.hpp"
#include "server_tools/simulate/script.hpp"

namespace sprout::ops::simulation {

// A stretch of a play-through, from the game's start, that one path is the cause of.
struct Span {
  enum class Of : uint8_t { file, stand_in, name };  // what is awaited

  std::string path;
  Of of = Of::file;
  Clock::duration begin{};
  Clock::duration end{};
};

// How a game gets at its files.
enum class Reader : uint8_t {
  mounted,
  linked,  // through libsprout, and it waits for each read
  async,   // through libsprout, and it plays on without what is late
};

// Replays a script as one thread would: a wait puts off all that follows.
class Game {
 public:
  // `previous` is the manifest of the release that the player updated from, or null.
  Game(const Script& script, Reader reader, const Manifest* previous, Client& client, const Network& network);

  // Does all that is due. Returns when to be called next, unless it waits for the network or has ended.
  std::optional<Clock::time_point> act();
  bool has_ended() const { return next_ == script_.events.size(); }
  bool shows_stand_ins() const { return stand_ins_shown_ > 0; }

  const std::vector<Span>& waits() const { return waits_; }
  // From each one's first use until its real file is here.
  const std::vector<Span>& stand_ins() const { return stand_ins_; }

 private:
  struct OpenFile {
    Entry entry;
    std::optional<size_t> level = 0;  // empty for the previous release's file
    ReadPlan plan;
  };

  void perform(const TraceEvent& event);
  OpenFile& open(const std::string& path);
  bool is_whole(const Manifest& manifest, const Entry& entry, size_t level) const;
  std::optional<size_t> choose_level(const Entry& entry) const;
  void read(OpenFile& file, const TraceEvent& event);
  void ask(
      const Entry& entry, size_t level, Range range, Priority priority, const Client::Done& done = [] {});
  Client::Done stand_in_for(const std::string& path);
  Client::Done block(const std::string& path, Span::Of of);

  const Script& script_;
  Reader reader_;
  const Manifest* previous_;
  Client& client_;
  const Network& network_;
  std::unordered_set<const TraceEvent*> read_ahead_;
  std::unordered_map<std::string, OpenFile> files_;
  size_t next_ = 0;
  size_t next_prefetch_ = 0;
  bool blocked_ = false;
  Clock::duration waited_{};
  size_t stand_ins_shown_ = 0;
  std::vector<Span> waits_;
  std::vector<Span> stand_ins_;
};

}  // namespace sprout::ops::simulation
