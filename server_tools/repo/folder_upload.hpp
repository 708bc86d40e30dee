#pragma once

#include "core/os/page_cache.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// A draft file in a repo's folder, which the disk starts on while it grows.
class FolderUpload final : public Upload {
 public:
  // `folder` is the path of the folder that the object will lie in.
  FolderUpload(std::string folder, os::CacheShare& cache_share);
  ~FolderUpload() override;

  void append(ByteView bytes) override;
  Bytes read() const override;
  bool finish(const std::string& object) override;

 private:
  std::string folder_;
  os::CacheShare& cache_share_;
  std::string path_;  // empty once the draft is gone
  std::optional<os::File> file_;
  uint64_t size_ = 0;
};

// Whether this is a draft whose writer is gone.
bool is_abandoned_draft(const std::string& path, const os::FileInfo& info);

}  // namespace sprout::ops
