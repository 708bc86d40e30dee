#pragma once

#include "core/format/tree.hpp"
#include "core/limits.hpp"

// A page: version, height, u16 count, the u16 end of each record, then the records. A record is a counted key and its
// value. Above the leaves, the key is a child's first key and the value is its PageRef.
namespace sprout {

inline constexpr uint8_t kPageVersion = 1;

inline Bytes encode_page(size_t height, std::span<const uint16_t> ends, ByteView records) {
  BinaryWriter page;
  page.fixed(kPageVersion).fixed(static_cast<uint8_t>(height)).fixed(static_cast<uint16_t>(ends.size()));
  return page.raw({reinterpret_cast<const char*>(ends.data()), ends.size_bytes()}).raw(records).take();
}

inline Bytes encode_page_ref(const PageRef& ref) {
  BinaryWriter out;
  write_chunk_ref(out, ref.chunk);
  return out.varint(ref.part).fixed(ref.offset).varint(ref.wire_size).take();
}

inline PageRef read_page_ref(BinaryReader in) {
  return {read_chunk_ref(in), in.at_most(UINT32_MAX), in.fixed<uint32_t>(), in.at_most(kMaxWireSize)};
}

}  // namespace sprout
