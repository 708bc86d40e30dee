#include "core/os/nearby_paths_posix.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "core/os/nearby_paths.hpp"

namespace sprout::os {
namespace {

thread_local int users = 0;
thread_local std::string last_folder;  // with its slash
thread_local int descriptor = -1;

void leave_folder() {
  if (descriptor >= 0) ::close(std::exchange(descriptor, -1));
  last_folder.clear();
}

}  // namespace

NearbyPaths::NearbyPaths() { ++users; }

NearbyPaths::~NearbyPaths() {
  if (--users == 0) leave_folder();
}

// A folder is opened for its second path, so that files which lie alone cost no more.
PathAt shortest_way_to(const std::string& path) {
  const PathAt whole{AT_FDCWD, path.c_str()};
  const size_t name = users > 0 ? path.rfind('/') + 1 : 0;
  if (name == 0 || name == path.size()) return whole;
  if (path.compare(0, name, last_folder) != 0) {
    leave_folder();
    last_folder.assign(path, 0, name);
    return whole;
  }
  if (descriptor < 0) descriptor = ::open(last_folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC);
  return descriptor < 0 ? whole : PathAt{descriptor, &path[name]};
}

}  // namespace sprout::os
