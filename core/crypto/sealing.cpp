#include "core/crypto/sealing.hpp"

#include <openssl/evp.h>

#include "core/crypto/sha256.hpp"
#include "core/format/binary.hpp"
#include "core/limits.hpp"

namespace sprout {
namespace {

constexpr uint32_t kMaxRecordSize = kMaxPackSize + kMaxPathSize;

const unsigned char* in(ByteView bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }

}  // namespace

Hash derive_seal_key(const SigningKey& key, const std::string& name, const std::string& salt) {
  return sha256(key.sign(fmt::format("sprout-seal {} {}", name, salt)));
}

SealedFile::SealedFile(const Hash& key, std::string_view path) : cipher_(EVP_CIPHER_CTX_new(), &EVP_CIPHER_CTX_free) {
  const Hash counter = sha256(path);  // of which the cipher takes 16 bytes
  if (EVP_EncryptInit_ex(cipher_.get(), EVP_aes_256_ctr(), nullptr, in(key.view()), in(counter.view())) != 1) {
    fail(Fault::io, "OpenSSL could not start AES");
  }
}

Bytes SealedFile::apply(Bytes bytes) {
  int size = static_cast<int>(bytes.size());
  if (EVP_EncryptUpdate(cipher_.get(), reinterpret_cast<unsigned char*>(bytes.data()), &size, in(bytes), size) != 1) {
    fail(Fault::io, "OpenSSL could not run AES");
  }
  return bytes;
}

Bytes SealedFile::seal(ByteView record) {
  return apply(BinaryWriter().fixed(static_cast<uint32_t>(record.size())).raw(record).take());
}

void SealedFile::open(ByteView bytes, const std::function<void(ByteView)>& visit) {
  opened_ += apply(Bytes(bytes));
  ByteView rest = opened_;
  while (rest.size() >= sizeof(uint32_t)) {
    BinaryReader reader(rest, "a sealed release");
    const auto size = reader.fixed<uint32_t>();
    reader.require(size <= kMaxRecordSize);
    if (rest.size() - sizeof size < size) break;
    visit(reader.raw(size));
    rest = reader.rest();
  }
  opened_.erase(0, opened_.size() - rest.size());
}

}  // namespace sprout
