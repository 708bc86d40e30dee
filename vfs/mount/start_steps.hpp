#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "core/bytes.hpp"
#include "core/units.hpp"

namespace sprout::vfs {

// Something that a game asked of the mount, and whose answer the kernel keeps.
struct StartStep {
  enum class Kind : uint8_t { look, list, read };
  static constexpr uint64_t kBlock = 131'072;  // reads are noted in whole blocks

  Kind kind = Kind::look;
  std::string path;
  uint64_t offset = 0;  // these two are a read's
  uint64_t file_size = 0;

  uint64_t size() const { return std::min(kBlock, file_size - offset); }
  auto operator<=>(const StartStep&) const = default;
};

// What a game does in its first minute, kept from one run to the next. It is only a hint, so a file that
// cannot be read or saved is passed over. Thread-safe.
class StartSteps {
 public:
  static constexpr size_t kMostSteps = 50'000;
  static constexpr uint64_t kMostRead = 256'000'000;
  static constexpr uint8_t kMostRuns = 20;  // that a step is kept for, unless it is noted again

  // With no file, nothing is noted.
  explicit StartSteps(std::string file) : file_(std::move(file)) {}
  StartSteps(const StartSteps&) = delete;
  StartSteps& operator=(const StartSteps&) = delete;
  // Saves.
  ~StartSteps();

  // Those of earlier runs, in their order.
  std::vector<StartStep> earlier() const;

  bool is_noting() const { return !file_.empty() && Clock::now() - started_ < std::chrono::minutes(1); }
  void note(StartStep step);
  // An open counts as a read of the first byte.
  void note_read(const std::string& path, uint64_t file_size, Range range);

 private:
  struct Kept {
    uint64_t time = 0;  // microseconds since the mount began
    StartStep step;
    uint8_t runs = 0;  // since it was noted

    auto operator<=>(const Kept&) const = default;
  };
  using Timeline = std::vector<Kept>;

  Timeline load() const;
  Timeline merged(const Timeline& old) const;
  void save(const Timeline& steps) const;

  std::string file_;
  Clock::time_point started_ = Clock::now();
  std::mutex mutex_;
  std::map<StartStep, uint64_t> noted_;
};

}  // namespace sprout::vfs
