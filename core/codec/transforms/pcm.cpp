#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <unordered_map>

#include "core/codec/flac.hpp"
#include "core/codec/godot_sounds.hpp"
#include "core/codec/transform.hpp"
#include "core/format/binary.hpp"
#include "core/format/wav.hpp"

// The samples of a WAV file or of a Godot pack's sounds, as FLAC. If the old sound predicts them, as when it was made
// louder, trimmed or mixed with another, then only what is left over is coded. All of it is in the recipe.
namespace sprout {
namespace {

constexpr const char* kWhat = "a sound's delta";
constexpr uint64_t kLeastSize = 2000;
constexpr size_t kMaxRiffChunks = 64;
constexpr int kGainBits = 20;
constexpr size_t kProbes = 256;
constexpr uint64_t kBytesPerMicrosecond = 100;

using Samples = std::vector<int32_t>;

struct Format {
  uint8_t channels = 0;
  uint8_t width = 0;  // of a sample, in bytes

  bool is_known() const { return channels > 0 && channels <= kMaxFlacChannels && width > 0 && width <= 3; }
  size_t frame() const { return size_t{channels} * width; }
  uint32_t bits() const { return 8U * width; }
  uint32_t silence() const { return width == 1 ? 0x80 : 0; }
  int32_t wrap(uint32_t sample) const { return static_cast<int32_t>(sample << (32 - bits())) >> (32 - bits()); }
  // The bytes before the first whole frame of a cut.
  uint8_t lead(const PartBytes& part) const {
    return static_cast<uint8_t>(std::min<uint64_t>((frame() - part.offset % frame()) % frame(), part.bytes.size()));
  }
};

// Sample i is about `gain` times the old sample i + lag.
struct Echo {
  int32_t gain = 0;
  int32_t lag = 0;
};

Part part_of(Range range, const std::string& name, Format format) {
  return {range, name, BinaryWriter().fixed(format).take(), 0, true};
}

std::vector<Part> find_in_wav(const FileView& file) {
  Format format;
  for (uint64_t at = kWavHeadSize, count = 0; at + kLeastSize <= file.size && count < kMaxRiffChunks; ++count) {
    const Bytes chunk = file.read(at, 34);
    BinaryReader in(chunk, "a WAV file");
    const ByteView name = in.raw(4);
    const uint64_t size = std::min<uint64_t>(in.fixed<uint32_t>(), file.size - at - 8);
    if (name == "data" && format.is_known() && size >= kLeastSize)
      return {part_of({at + 8, at + 8 + size}, "", format)};
    // An extensible format names the true one in its last field.
    const auto fields = in.fixed<std::array<uint16_t, 13>>();
    if (name == "fmt " && (fields[0] == 0xfffe ? fields[12] : fields[0]) == 1)
      format = {static_cast<uint8_t>(fields[1]), static_cast<uint8_t>((fields[7] + 7) / 8)};
    at += 8 + size + size % 2;
  }
  return {};
}

std::vector<Part> find(const FileView& file) {
  if (is_wav(file.read(0, kWavHeadSize))) return find_in_wav(file);
  std::vector<Part> parts;
  for (const GodotSound& sound : list_godot_sounds(file)) {
    if (sound.samples.size() >= kLeastSize) parts.push_back(part_of(sound.samples, sound.name, {sound.channels, 2}));
  }
  return parts;
}

Samples samples_of(ByteView bytes, Format format) {
  Samples samples(bytes.size() / format.frame() * format.channels);
  for (size_t i = 0; i < samples.size(); ++i) {
    uint32_t sample = 0;
    std::memcpy(&sample, &bytes[i * format.width], format.width);
    samples[i] = format.wrap(sample ^ format.silence());
  }
  return samples;
}

// Visits each sample with whether the 64 before it rose or fell, which a change of volume leaves alone.
template <class Visit>
void each_shape(const Samples& samples, size_t channels, const Visit& visit) {
  uint64_t shape = 0;
  for (size_t i = channels; i < samples.size(); i += channels) {
    shape = 2 * shape + (samples[i] > samples[i - channels] ? 1 : 0);
    if (std::popcount(shape ^ shape >> 1) > 4) visit(static_cast<int64_t>(i), shape);
  }
}

int64_t find_lag(const Samples& samples, const Samples& old, size_t channels, int64_t in_place) {
  std::unordered_map<uint64_t, int64_t> probes;
  const auto spacing = static_cast<int64_t>(samples.size() / kProbes);
  int64_t next = 0;
  each_shape(samples, channels, [&](int64_t at, uint64_t shape) {
    if (at >= next && probes.emplace(shape, at).second) next = at + spacing;
  });
  std::map<int64_t, size_t> votes{{in_place, 2}};
  each_shape(old, channels, [&](int64_t at, uint64_t shape) {
    if (const auto probe = probes.find(shape); probe != probes.end()) ++votes[at - probe->second];
  });
  return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
}

int64_t old_sample(const Samples& old, size_t i, int32_t lag) {
  const auto at = static_cast<uint64_t>(static_cast<int64_t>(i) + lag);
  return at < old.size() ? old[static_cast<size_t>(at)] : 0;
}

// By least squares. The gain is zero if the old sound explains little.
Echo fit_echo(const Samples& samples, const Samples& old, int32_t lag) {
  double shared = 0;
  double before = 1;
  double now = 1;
  for (size_t i = 0; i < samples.size(); ++i) {
    const auto was = static_cast<double>(old_sample(old, i, lag));
    shared += was * samples[i];
    before += was * was;
    now += static_cast<double>(samples[i]) * samples[i];
  }
  if (shared * shared < before * now / 10) return {};
  return {static_cast<int32_t>(std::lround(std::clamp(shared / before, -1000.0, 1000.0) * (1 << kGainBits))), lag};
}

void add_echo(Samples& samples, const Samples& old, Echo echo, int sign, Format format) {
  for (size_t i = 0; i < samples.size(); ++i) {
    const int64_t expected = (old_sample(old, i, echo.lag) * echo.gain + (1 << (kGainBits - 1))) >> kGainBits;
    samples[i] = format.wrap(static_cast<uint32_t>(samples[i] + sign * expected));
  }
}

std::optional<Opened> open(const PartBytes& part, const PartBytes& old) {
  const auto format = BinaryReader(part.hint, kWhat).fixed<Format>();
  const size_t lead = format.lead(part);
  Samples samples = samples_of(part.bytes.substr(lead), format);
  if (samples.empty()) return std::nullopt;
  Bytes stream = flac_encode(samples, format.channels, format.bits());
  Echo echo;
  if (old.hint == part.hint && !old.bytes.empty()) {
    const Samples before = samples_of(old.bytes.substr(format.lead(old)), format);
    const auto in_place = static_cast<int64_t>(part.offset + lead - old.offset - format.lead(old)) / format.width;
    const Echo fitted =
        fit_echo(samples, before, static_cast<int32_t>(find_lag(samples, before, format.channels, in_place)));
    add_echo(samples, before, fitted, -1, format);
    Bytes rest = fitted.gain != 0 ? flac_encode(samples, format.channels, format.bits()) : stream;
    if (rest.size() < stream.size()) std::tie(stream, echo) = std::pair(std::move(rest), fitted);
  }
  BinaryWriter recipe;
  recipe.fixed(format).fixed(echo).fixed(format.lead(old)).counted(part.bytes.substr(0, lead));
  recipe.counted(part.bytes.substr(lead + samples.size() * format.width)).raw(stream);
  const uint64_t work = part.bytes.size() + (echo.gain != 0 ? old.bytes.size() : 0);
  return Opened{recipe.take(), {}, work / kBytesPerMicrosecond, echo.gain != 0};
}

Bytes close(ByteView recipe, ByteView /*content*/, ByteView old, size_t size) {
  BinaryReader in(recipe, kWhat);
  const auto format = in.fixed<Format>();
  const auto echo = in.fixed<Echo>();
  old.remove_prefix(std::min<size_t>(in.fixed<uint8_t>(), old.size()));
  Bytes bytes(in.counted());
  const ByteView tail = in.counted();
  in.require(format.is_known() && bytes.size() + tail.size() <= size);
  Samples samples = flac_decode(in.rest(), format.channels, (size - bytes.size() - tail.size()) / format.width);
  if (echo.gain != 0) add_echo(samples, samples_of(old, format), echo, 1, format);
  bytes.reserve(size);
  for (const int32_t sample : samples) {
    const uint32_t stored = static_cast<uint32_t>(sample) ^ format.silence();
    for (uint32_t shift = 0; shift < format.bits(); shift += 8) bytes += static_cast<char>(stored >> shift);
  }
  bytes += tail;
  return bytes;
}

Bytes open_old(ByteView /*recipe*/, ByteView /*old*/, size_t /*room*/) { return {}; }

}  // namespace

extern const Transform kPcm{3, "pcm", find, open, open_old, close};

}  // namespace sprout
