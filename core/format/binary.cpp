#include "core/format/binary.hpp"

namespace sprout {

void BinaryReader::version(uint8_t known) {
  if (fixed<uint8_t>() != known) fail(Fault::version, "{} is in a format that needs a newer Sprout", what_);
}

void BinaryReader::refuse() const { fail(Fault::corrupt, "{} is damaged", what_); }

}  // namespace sprout
