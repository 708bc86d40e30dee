#include "vfs/api/objects.hpp"

sprout_status sprout_notify_window(sprout_game* /*game*/, void* /*window*/, uint32_t /*message*/, sprout_error* error) {
  return sprout::vfs::report({sprout::Fault::invalid, "only Windows has window messages; use sprout_set_notify"},
                             error);
}
