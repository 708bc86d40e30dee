#pragma once

#include "core/os/file.hpp"
#include "server_tools/repo/repo.hpp"

namespace sprout::ops {

// A draft file in a repo's folder, which the disk starts on while it grows.
class FolderUpload final : public Upload {
 public:
  // `folder` is the path of the folder that the object will lie in.
  explicit FolderUpload(std::string folder);
  ~FolderUpload() override;

  void append(ByteView bytes) override;
  Bytes read() const override;
  bool finish(const std::string& object) override;

 private:
  std::string folder_;
  std::string path_;  // empty once the draft is gone
  std::optional<os::File> file_;
  uint64_t size_ = 0;
};

// Whether this is a draft whose writer is gone.
bool is_abandoned_draft(const std::string& path, const os::FileInfo& info);

}  // namespace sprout::ops
