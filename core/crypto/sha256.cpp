#include "core/crypto/sha256.hpp"

// The low-level calls skip OpenSSL's provider start-up and look-ups, which cost more than hashing a small file.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

namespace sprout {

Hash sha256(ByteView bytes) {
  Hash hash;
  SHA256_CTX context;
  SHA256_Init(&context);
  SHA256_Update(&context, bytes.data(), bytes.size());
  SHA256_Final(reinterpret_cast<unsigned char*>(hash.bytes.data()), &context);
  return hash;
}

}  // namespace sprout
