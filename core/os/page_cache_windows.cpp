#include "core/os/page_cache.hpp"

namespace sprout::os {

void forget_cached(const File& /*file*/, Range /*range*/) {}
void forget_cached(const std::string& /*path*/) {}
uint64_t memory_size() { return std::numeric_limits<uint64_t>::max(); }

}  // namespace sprout::os
