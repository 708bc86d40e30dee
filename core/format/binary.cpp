#include "core/format/binary.hpp"

namespace sprout {

void BinaryReader::version(uint8_t known) {
  if (fixed<uint8_t>() != known) fail(Fault::version, "{} is in a format that needs a newer Sprout", what_);
}

uint64_t BinaryReader::rest_of_varint(uint8_t first) {
  uint64_t value = first & 0x7fU;
  for (unsigned shift = 7;; shift += 7) {
    require(shift < 64);
    const auto byte = fixed<uint8_t>();
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
}

void BinaryReader::refuse() const { fail(Fault::corrupt, "{} is damaged", what_); }

}  // namespace sprout
