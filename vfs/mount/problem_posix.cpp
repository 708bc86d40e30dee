#include "vfs/mount/problem.hpp"

#include <unistd.h>

#include <boost/algorithm/string/split.hpp>
#include <system_error>

#include "core/error.hpp"
#include "core/os/process.hpp"
#include "core/path.hpp"

namespace sprout::vfs {
namespace {

// Where libfuse looks for the helper through which anyone but root mounts.
bool has_helper() {
  std::vector<std::string> folders;
  boost::split(folders, "/bin:" + os::environment("PATH").value_or(""), [](char c) { return c == ':'; });
  return std::ranges::any_of(
      folders, [](const std::string& folder) { return ::access(join(folder, "fusermount3").c_str(), X_OK) == 0; });
}

}  // namespace

std::string mount_problem() {
  std::string cause;
  if (::access("/dev/fuse", R_OK | W_OK) != 0) {
    cause = fmt::format("/dev/fuse cannot be used ({})", std::generic_category().message(errno));
  } else if (::geteuid() != 0 && !has_helper()) {
    cause = "fusermount3 is missing";
  }
  if (cause.empty()) return cause;
  return fmt::format("this game needs FUSE, but {}; install the fuse3 package (a container also needs /dev/fuse)",
                     cause);
}

}  // namespace sprout::vfs
