#include "server_tools/stand_ins/sound.hpp"

#include <samplerate.h>

#include <algorithm>

namespace sprout::ops {
namespace {

constexpr uint32_t kMaxChannels = 8;
constexpr uint32_t kLeastRate = 8'000;
constexpr uint32_t kMaxRate = 192'000;
constexpr uint64_t kMaxSeconds = 7'200;
constexpr size_t kBlockFrames = 4096;
constexpr uint32_t kPlaceholderRate = 22'050;

}  // namespace

SoundConversion::SoundConversion(SoundShape real, const StandInRule& rule)
    : real_(real), result_(real), silent_(rule.kind != StandInRule::Kind::low_rate_audio) {
  if (real.channels == 0 || real.channels > kMaxChannels || real.rate < kLeastRate || real.rate > kMaxRate ||
      real.frames > kMaxSeconds * real.rate) {
    fail(Fault::invalid, "it is outside the limits for a sound: {} channels, {} to {} Hz, and {} hours", kMaxChannels,
         kLeastRate, kMaxRate, kMaxSeconds / 3600);
  }
  if (!silent_) result_.rate = std::min(real.rate, rule.rate);
  result_.frames = position(real.frames);
  if (rule.kind == StandInRule::Kind::placeholder) result_ = {real.channels, kPlaceholderRate, kPlaceholderRate / 10};
}

uint64_t SoundConversion::position(uint64_t frame) const {
  return (frame * result_.rate + real_.rate / 2) / real_.rate;
}

void SoundConversion::run(const Source& source, const Sink& sink) const {
  uint64_t left = result_.frames * result_.channels;
  const auto take = [&](std::span<const float> samples) {
    samples = samples.first(static_cast<size_t>(std::min<uint64_t>(left, samples.size())));
    left -= samples.size();
    if (!samples.empty()) sink(samples);
  };
  if (!silent_) result_.rate == real_.rate ? source(take) : resample(source, take);
  const std::vector<float> zeros(kBlockFrames * result_.channels);
  for (uint64_t blocks = left / zeros.size() + 1; blocks > 0; --blocks) take(zeros);
}

void SoundConversion::resample(const Source& source, const Sink& sink) const {
  const size_t channels = real_.channels;
  int problem = 0;
  const std::unique_ptr<SRC_STATE, decltype(&src_delete)> state(
      src_new(SRC_SINC_FASTEST, static_cast<int>(channels), &problem), &src_delete);
  if (!state) fail(Fault::invalid, "it cannot be resampled ({})", src_strerror(problem));
  std::vector<float> out(kBlockFrames * channels);
  const auto convert = [&](std::span<const float> in, bool last) {
    SRC_DATA data{.data_out = out.data(),
                  .output_frames = kBlockFrames,
                  .end_of_input = last ? 1 : 0,
                  .src_ratio = static_cast<double>(result_.rate) / real_.rate};
    do {
      data.data_in = in.data();
      data.input_frames = static_cast<long>(in.size() / channels);
      problem = src_process(state.get(), &data);
      if (problem != 0) fail(Fault::invalid, "it cannot be resampled ({})", src_strerror(problem));
      in = in.subspan(static_cast<size_t>(data.input_frames_used) * channels);
      sink(std::span(out).first(static_cast<size_t>(data.output_frames_gen) * channels));
    } while (in.size() >= channels || data.output_frames_gen > 0);
  };
  source([&](std::span<const float> in) { convert(in, false); });
  const std::vector<float> rest(channels);  // the library flushes only when it is given a buffer
  convert(rest, true);
}

}  // namespace sprout::ops
