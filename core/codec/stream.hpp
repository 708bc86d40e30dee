#pragma once

#include "core/format/binary.hpp"

// One stream of a delta: its size, then counted bytes, which are a zstd frame if they are fewer.
// The frame may refer to `prefix` as if that came just before the stream.
namespace sprout {

void write_stream(BinaryWriter& out, ByteView stream, int level, ByteView prefix = {});
Bytes read_stream(BinaryReader& in, size_t max_size, ByteView prefix = {});

}  // namespace sprout
