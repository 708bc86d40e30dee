#pragma once

#include "core/format/binary.hpp"

// One stream of a delta: its size, doubled, plus one for LZMA; then counted bytes, which are compressed if fewer.
// They may refer to `prefix` as if that came just before the stream.
namespace sprout {

void write_stream(BinaryWriter& out, ByteView stream, int level, ByteView prefix = {});
Bytes read_stream(BinaryReader& in, size_t max_size, ByteView prefix = {});

}  // namespace sprout
