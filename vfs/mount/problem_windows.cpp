#include "vfs/mount/problem.hpp"

namespace sprout::vfs {

std::string mount_problem() { return "mounting needs Linux"; }

}  // namespace sprout::vfs
