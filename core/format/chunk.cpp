#include "core/format/chunk.hpp"

#include <zstd.h>

#include <algorithm>

#include "core/format/frame.hpp"
#include "core/limits.hpp"

namespace sprout {
namespace {

constexpr int kProbeLevel = 3;

}  // namespace

void write_chunk_ref(BinaryWriter& out, const ChunkRef& chunk) { out.fixed(chunk.hash).varint(chunk.size); }

void write_location(BinaryWriter& out, const Location& location) {
  out.fixed(location.pack).varint(location.offset).varint(location.wire_size);
}

Location read_location(BinaryReader& in) {
  const Location location{in.fixed<PackId>(), in.at_most(kMaxPackSize), in.at_most(kMaxPackSize)};
  in.require(location.wire_size > 0);
  return location;
}

EncodingDictionary::EncodingDictionary(ByteView dictionary, int level)
    : prepared_(ZSTD_createCDict(dictionary.data(), dictionary.size(), level), &ZSTD_freeCDict) {
  if (!prepared_) fail(Fault::corrupt, "the compression dictionary is damaged");
}

DecodingDictionary::DecodingDictionary(ByteView dictionary)
    : prepared_(ZSTD_createDDict(dictionary.data(), dictionary.size()), &ZSTD_freeDDict) {
  if (!prepared_) fail(Fault::corrupt, "the compression dictionary is damaged");
}

uint32_t DecodingDictionary::id() const { return ZSTD_getDictID_fromDDict(get()); }

Bytes encode_chunk(ByteView chunk, int level, const EncodingDictionary* dictionary) {
  // Most of a game is compressed already. A quick pass finds that out, and the slow one is spared.
  Bytes wire = frame_or_raw(chunk, {std::min(level, kProbeLevel), dictionary});
  if (level <= kProbeLevel || dictionary != nullptr || wire.size() == chunk.size()) return wire;
  Bytes better = frame_or_raw(chunk, {level});
  return std::move(better.size() < wire.size() ? better : wire);
}

bool needs_dictionary(ByteView wire, size_t size) {
  return wire.size() != size && ZSTD_getDictID_fromFrame(wire.data(), wire.size()) != 0;
}

bool decode_chunk(ByteView wire, std::span<char> out, std::span<const DecodingDictionary> dictionaries) {
  if (wire.size() == out.size()) {
    wire.copy(out.data(), out.size());
    return true;
  }
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), &ZSTD_freeDCtx);
  const auto found =
      std::ranges::find(dictionaries, ZSTD_getDictID_fromFrame(wire.data(), wire.size()), &DecodingDictionary::id);
  const ZSTD_DDict* dictionary = found != dictionaries.end() ? found->get() : nullptr;
  return ZSTD_decompress_usingDDict(context.get(), out.data(), out.size(), wire.data(), wire.size(), dictionary) ==
         out.size();
}

}  // namespace sprout
