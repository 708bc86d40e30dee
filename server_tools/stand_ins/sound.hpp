#pragma once

#include <functional>
#include <span>

#include "core/config/config.hpp"

namespace sprout::ops {

struct SoundShape {
  uint32_t channels = 0;
  uint32_t rate = 0;
  uint64_t frames = 0;
};

// A sound on its way to its stand-in. It passes in blocks, so that the whole is never in memory.
class SoundConversion {
 public:
  using Sink = std::function<void(std::span<const float>)>;  // interleaved samples from -1 to 1
  using Source = std::function<void(const Sink&)>;

  // Refuses a sound too long to convert in bounded time.
  SoundConversion(SoundShape real, const StandInRule& rule);

  const SoundShape& result() const { return result_; }
  // Where a frame of the real sound lies in the stand-in.
  uint64_t position(uint64_t frame) const;
  // Gives `sink` exactly the result's frames. `source` is not run for silence.
  void run(const Source& source, const Sink& sink) const;

 private:
  void resample(const Source& source, const Sink& sink) const;

  SoundShape real_;
  SoundShape result_;
  bool silent_;
};

}  // namespace sprout::ops
