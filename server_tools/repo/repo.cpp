#include "server_tools/repo/repo.hpp"

#include "core/error.hpp"
#include "server_tools/repo/folder_repo.hpp"

namespace sprout::ops {

std::unique_ptr<Repo> open_repo(const std::string& address) {
  if (address.find("://") != std::string::npos) {
    fail(Fault::invalid, "cannot use {} as a repo; give a folder, and serve that over HTTP", address);
  }
  return std::make_unique<FolderRepo>(address);
}

}  // namespace sprout::ops
