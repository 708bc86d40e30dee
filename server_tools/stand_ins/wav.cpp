#include "server_tools/stand_ins/wav.hpp"

#include <algorithm>
#include <cmath>

#include "core/format/wav.hpp"
#include "server_tools/gltf/raw.hpp"
#include "server_tools/stand_ins/sound.hpp"

namespace sprout::ops {
namespace {

constexpr uint16_t kPcm = 1;
constexpr uint16_t kFloat = 3;
constexpr uint16_t kExtensible = 0xfffe;
constexpr size_t kSubformatOffset = 24;
constexpr size_t kBlockFrames = 4096;
constexpr double kFullScale = 2147483648.0;

struct Format {
  uint16_t tag, channels;
  uint32_t rate, bytes_a_second;
  uint16_t frame_size, bits;
};

using Chunk = std::pair<ByteView, ByteView>;  // its name and its body

std::vector<Chunk> read_chunks(ByteView file) {
  std::vector<Chunk> chunks;
  for (uint64_t at = kWavHeadSize; at + 8 <= file.size();) {
    // A recorder that could not seek leaves the last size too large.
    const ByteView body = file.substr(static_cast<size_t>(at + 8), load<uint32_t>(file, at + 4));
    chunks.emplace_back(slice(file, at, 4), body);
    at += 8 + body.size() + body.size() % 2;
  }
  return chunks;
}

ByteView find_chunk(const std::vector<Chunk>& chunks, ByteView name) {
  const auto found = std::ranges::find(chunks, name, &Chunk::first);
  if (found == chunks.end()) fail(Fault::invalid, "it is a damaged WAV file, with no '{}' chunk", name);
  return found->second;
}

// How one sample is stored.
struct Coding {
  explicit Coding(ByteView chunk) {
    const auto format = load<Format>(chunk);
    const uint16_t tag = format.tag == kExtensible ? load<uint16_t>(chunk, kSubformatOffset) : format.tag;
    size = (format.bits + 7U) / 8;
    is_float = tag == kFloat;
    const bool known = is_float ? size == 4 || size == 8 : tag == kPcm && size >= 1 && size <= 4;
    if (!known) fail(Fault::invalid, "its samples are compressed (WAV format {:#x}); save it as PCM", tag);
    if (format.channels == 0 || format.frame_size != size * format.channels)
      fail(Fault::invalid, "its header is damaged");
  }

  float decode(ByteView sample) const {
    if (is_float) {
      const float value = size == 4 ? load<float>(sample) : static_cast<float>(load<double>(sample));
      return std::isfinite(value) ? std::clamp(value, -1.F, 1.F) : 0;
    }
    uint32_t top = 0;
    for (const char byte : sample) top = top >> 8 | uint32_t{static_cast<uint8_t>(byte)} << 24;
    return static_cast<float>(static_cast<int32_t>(top ^ bias()) / kFullScale);
  }

  void encode(float sample, Bytes& out) const {
    if (is_float) {
      out += size == 4 ? bytes_of(sample) : bytes_of(double{sample});
      return;
    }
    const double half_step = size < 4 ? 1U << (31 - 8 * size) : 0;
    const auto top = static_cast<int32_t>(std::clamp(sample * kFullScale + half_step, -kFullScale, kFullScale - 1));
    out += bytes_of(static_cast<uint32_t>(top) ^ bias()).substr(4 - size);
  }

  uint32_t bias() const { return size == 1 ? 0x8000'0000 : 0; }  // only 8-bit samples are unsigned

  size_t size;
  bool is_float;
};

Bytes convert_samples(ByteView data, const Coding& coding, const SoundConversion& conversion) {
  const auto source = [&](const SoundConversion::Sink& sink) {
    std::vector<float> block;
    for (size_t at = 0; at < data.size(); at += coding.size) {
      block.push_back(coding.decode(data.substr(at, coding.size)));
      if (block.size() == kBlockFrames * conversion.result().channels) sink(std::exchange(block, {}));
    }
    if (!block.empty()) sink(block);
  };
  Bytes out;
  conversion.run(source, [&](std::span<const float> samples) {
    for (const float sample : samples) coding.encode(sample, out);
  });
  return out;
}

// Loops and cues count frames, so they move with the rate. Each is a record of 24 bytes.
Bytes move_marks(const Chunk& chunk, const SoundConversion& conversion) {
  Bytes body(chunk.second);
  const auto move = [&](size_t offset, uint64_t last) {
    store(body, offset, static_cast<uint32_t>(std::min(conversion.position(load<uint32_t>(body, offset)), last)));
  };
  const uint64_t frames = conversion.result().frames;
  if (chunk.first == "fact") move(0, frames);
  for (size_t at = 4; chunk.first == "cue " && at + 24 <= body.size(); at += 24) {
    for (const size_t field : {4U, 20U}) move(at + field, frames);
  }
  if (chunk.first != "smpl") return body;
  for (size_t loop = 0; loop < load<uint32_t>(body, 28); ++loop) {
    for (const size_t field : {8U, 12U}) move(36 + loop * 24 + field, frames - 1);
  }
  store(body, 8, uint32_t{1'000'000'000 / conversion.result().rate});
  return body;
}

void append_chunk(Bytes& file, ByteView name, ByteView body) {
  file.append(name).append(bytes_of(static_cast<uint32_t>(body.size()))).append(body);
  pad(file, 2);
}

}  // namespace

Bytes wav_stand_in(ByteView file, const StandInRule& rule) {
  const std::vector<Chunk> chunks = read_chunks(file);
  Bytes format_chunk(find_chunk(chunks, "fmt "));
  const Coding coding(format_chunk);
  auto format = load<Format>(format_chunk);
  ByteView data = find_chunk(chunks, "data");
  data.remove_suffix(data.size() % format.frame_size);
  const SoundConversion conversion({format.channels, format.rate, data.size() / format.frame_size}, rule);
  format.rate = conversion.result().rate;
  format.bytes_a_second = format.rate * format.frame_size;
  store(format_chunk, 0, format);

  // The samples come straight after the format, where the simplest readers look for them.
  Bytes made(file.substr(0, kWavHeadSize));
  append_chunk(made, "fmt ", format_chunk);
  append_chunk(made, "data", convert_samples(data, coding, conversion));
  for (const Chunk& chunk : chunks) {
    const bool kept = chunk.first == "fact" || chunk.first == "smpl" || chunk.first == "cue " || chunk.first == "LIST";
    if (kept && rule.kind != StandInRule::Kind::placeholder)
      append_chunk(made, chunk.first, move_marks(chunk, conversion));
  }
  store(made, 4, static_cast<uint32_t>(made.size() - 8));
  return made;
}

}  // namespace sprout::ops
