#pragma once

#include "server_tools/repo/claims.hpp"

namespace sprout::ops {

// Makes any command safe beside gc. It claims each pack and layout before it is written, and each layout before a
// channel comes to name it, for as long as it lasts. A command that only reads claims nothing.
class ClaimingRepo : public Repo {
 public:
  explicit ClaimingRepo(std::unique_ptr<Repo> repo) : repo_(std::move(repo)), claim_(*repo_) {}

  bool write_once(const std::string& object, ByteView bytes) override;
  std::unique_ptr<Upload> start_upload(const std::string& folder, size_t expected_size) override;
  // NOLINTNEXTLINE(bugprone-exception-escape): it is no std::swap
  bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) override;
  void claim(const ObjectNames& objects) override { claim_.add(objects); }

  std::optional<Bytes> read(const std::string& object) const override { return repo_->read(object); }
  Bytes read_range(const std::string& object, Range range) const override { return repo_->read_range(object, range); }
  std::vector<std::string> list(const std::string& folder) const override { return repo_->list(folder); }
  std::vector<StoredObject> inventory(const std::string& folder) const override { return repo_->inventory(folder); }
  std::optional<uint64_t> size_of(const std::string& object) const override { return repo_->size_of(object); }
  void remove(const std::string& object) override { repo_->remove(object); }
  std::vector<StoredObject> leftovers() const override { return repo_->leftovers(); }
  ChunkCache* cache() const override { return repo_->cache(); }
  const std::string& address() const override { return repo_->address(); }
  std::optional<std::string> folder() const override { return repo_->folder(); }
  std::string scratch_folder() override { return repo_->scratch_folder(); }

 private:
  std::unique_ptr<Repo> repo_;
  Claim claim_;
};

}  // namespace sprout::ops
