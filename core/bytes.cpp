#include "core/bytes.hpp"

#include <boost/algorithm/hex.hpp>

#include "core/error.hpp"

namespace sprout {

std::string to_hex(ByteView bytes) { return boost::algorithm::hex_lower(std::string(bytes)); }

Bytes from_hex(std::string_view text) {
  try {
    return boost::algorithm::unhex(std::string(text));
  } catch (const boost::algorithm::hex_decode_error&) {
    fail(Fault::corrupt, "expected hexadecimal digits");
  }
}

}  // namespace sprout
