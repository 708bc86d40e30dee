#pragma once

#include <memory>
#include <string>

#include "core/hash.hpp"

struct evp_pkey_st;

// Ed25519 keys, kept in PEM files that OpenSSL's own tools read too.
namespace sprout {

using PublicKey = Digest<32>;

PublicKey load_public_key(const std::string& path);
bool verify(const PublicKey& key, ByteView message, ByteView signature);
Bytes random_bytes(size_t count);

class SigningKey {
 public:
  static SigningKey generate();
  static SigningKey load(const std::string& path);

  // Writes `path`, readable by this user only, and `path`.pub. Never replaces a file.
  void save(const std::string& path) const;
  PublicKey public_key() const;
  Bytes sign(ByteView message) const;
  // Whether these bytes are a key file that holds this key.
  bool is_in(ByteView file) const;

 private:
  explicit SigningKey(std::shared_ptr<evp_pkey_st> key) : key_(std::move(key)) {}

  std::shared_ptr<evp_pkey_st> key_;
};

}  // namespace sprout
