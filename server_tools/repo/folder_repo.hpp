#pragma once

#include <mutex>

#include "core/os/page_cache.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// A repo in a folder. Whatever the umask, all that it writes is readable by a web server that runs as another user.
class FolderRepo : public Repo {
 public:
  explicit FolderRepo(std::string address, uint64_t cache_share = os::CacheShare::usual());

  std::optional<Bytes> read(const std::string& object) const override;
  Bytes read_range(const std::string& object, Range range) const override;
  std::vector<std::string> list(const std::string& folder) const override;
  std::vector<StoredObject> inventory(const std::string& folder) const override;
  std::optional<uint64_t> size_of(const std::string& object) const override;
  bool write_once(const std::string& object, ByteView bytes) override;
  std::unique_ptr<Upload> start_upload(const std::string& folder, size_t expected_size) override;
  bool swap(const std::string& object, const std::optional<Bytes>& expected, ByteView bytes) override;
  void remove(const std::string& object) override;
  std::vector<StoredObject> leftovers() const override;

  const std::string& address() const override { return address_; }
  std::optional<std::string> folder() const override { return root_; }
  std::string scratch_folder() override;

 private:
  // Returns the folder's path.
  std::string prepare_folder(std::string_view folder);

  std::string address_;
  std::string root_;
  os::CacheShare cache_share_;
  std::mutex preparing_;
  std::set<std::string> durable_;  // the folders whose names this has synced
};

}  // namespace sprout::ops
