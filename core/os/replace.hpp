#pragma once

#include <string>

namespace sprout::os {

// As rename, but threads that each replace a file wait for the disk together. On NFS, `to` may be absent for a moment.
void replace_among_many(const std::string& from, const std::string& to);

}  // namespace sprout::os
