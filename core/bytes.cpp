#include "core/bytes.hpp"

#include <boost/algorithm/hex.hpp>
#include <charconv>

#include "core/error.hpp"

namespace sprout {

std::string to_hex(ByteView bytes) { return boost::algorithm::hex_lower(std::string(bytes)); }

// Boost's own would link all of iostreams into the starter.
Bytes from_hex(std::string_view text) {
  Bytes bytes;
  for (; !text.empty(); text.remove_prefix(2)) {
    uint8_t byte = 0;
    if (text.size() < 2 || std::from_chars(text.data(), text.data() + 2, byte, 16).ptr != text.data() + 2)
      fail(Fault::corrupt, "expected hexadecimal digits");
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

}  // namespace sprout
