#include "server_tools/repo/repo.hpp"

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "core/net/http.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"
#include "server_tools/repo/claiming_repo.hpp"
#include "server_tools/repo/folder_repo.hpp"
#include "server_tools/repo/s3_repo.hpp"

namespace sprout::ops {
namespace {

class GatheredUpload final : public Upload {
 public:
  GatheredUpload(Repo& repo, size_t expected_size) : repo_(repo) { bytes_.reserve(expected_size); }

  void append(ByteView bytes) override { bytes_ += bytes; }
  Bytes read() const override { return bytes_; }
  bool finish(const std::string& object) override { return repo_.write_once(object, bytes_); }

 private:
  Repo& repo_;
  Bytes bytes_;
};

std::unique_ptr<Repo> open_storage(const std::string& address) {
  if (address.starts_with(kS3Scheme)) return std::make_unique<S3Repo>(address, s3_settings(address, os::environment));
  const auto lost_a_slash = [&](const char* scheme) { return fold(address).starts_with(scheme); };
  if (address.find("://") != std::string::npos ||
      std::ranges::any_of(std::array{"s3:", "http:", "https:"}, lost_a_slash)) {
    fail(Fault::invalid, "cannot use {} as a repo; give a folder or s3://bucket/prefix, and serve that over HTTP",
         net::public_part(address));
  }
  return std::make_unique<FolderRepo>(address);
}

}  // namespace

std::unique_ptr<Upload> Repo::start_upload(const std::string& /*folder*/, size_t expected_size) {
  return std::make_unique<GatheredUpload>(*this, expected_size);
}

std::unique_ptr<Repo> open_repo(const std::string& address) {
  return std::make_unique<ClaimingRepo>(open_storage(address));
}

}  // namespace sprout::ops
