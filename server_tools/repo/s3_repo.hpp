#pragma once

#include "server_tools/repo/chunk_cache.hpp"
#include "server_tools/repo/s3_client.hpp"
#include "server_tools/repo/s3_xml.hpp"

namespace sprout::ops {

// A repo in a bucket. Each object is stored with the Cache-Control that players and CDNs should get.
class S3Repo : public Repo {
 public:
  S3Repo(std::string address, S3Settings settings);

  std::optional<Bytes> read(const std::string& object) const override;
  Bytes read_range(const std::string& object, Range range) const override;
  std::vector<std::string> list(const std::string& folder) const override;
  std::vector<StoredObject> inventory(const std::string& folder) const override;
  std::optional<uint64_t> size_of(const std::string& object) const override;
  bool write_once(const std::string& object, ByteView bytes) override;
  // Fails as `busy` if a lost answer leaves it unknown whether it did.
  // NOLINTNEXTLINE(bugprone-exception-escape): it is no std::swap
  bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) override;
  void remove(const std::string& object) override;

  ChunkCache* cache() const override { return &cache_; }
  const std::string& address() const override { return address_; }
  std::optional<std::string> folder() const override { return std::nullopt; }
  std::string scratch_folder() override { return scratch_; }

 private:
  // All pages as one, with names from the repo's root and no hidden ones.
  S3Page list_all(const std::string& folder, std::map<std::string, std::string> query) const;
  S3Reply put(const std::string& object, ByteView bytes, const std::string& condition) const;
  void require_conditional_writes();

  std::string address_;
  std::string scratch_;
  S3Client client_;
  mutable ChunkCache cache_;
  std::mutex probing_;
  bool probed_ = false;
};

}  // namespace sprout::ops
