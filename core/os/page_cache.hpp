#pragma once

#include "core/os/file.hpp"

namespace sprout::os {

// Makes the next reads show what is on the disk or still on its way there. After a failed sync Linux goes on showing
// the bytes that it lost.
void forget_cached(const File& file);

}  // namespace sprout::os
