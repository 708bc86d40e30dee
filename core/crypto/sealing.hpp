#pragma once

#include <functional>
#include <memory>

#include "core/crypto/signing.hpp"

struct evp_cipher_ctx_st;

// The files of a sealed release are records under AES-256-CTR. The cipher only hides them: their chunks' hashes, which
// a channel signs, are what proves them.
namespace sprout {

// Ed25519 is deterministic, so whoever has the signing key can make this again, and nobody else can.
Hash derive_seal_key(const SigningKey& key, const std::string& name, const std::string& salt);

// One file of a sealed release, in one direction, from its start. No two under one key may have the same path.
class SealedFile {
 public:
  SealedFile(const Hash& key, std::string_view path);

  // Returns the file's next bytes.
  Bytes seal(ByteView record);
  // Takes the file's next bytes, and visits the records that they complete.
  void open(ByteView bytes, const std::function<void(ByteView)>& visit);

 private:
  Bytes apply(Bytes bytes);

  std::shared_ptr<evp_cipher_ctx_st> cipher_;
  Bytes opened_;
};

}  // namespace sprout
