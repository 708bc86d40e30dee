#include "core/os/system_windows.hpp"
#include "vfs/api/objects.hpp"

using namespace sprout::vfs;

sprout_status sprout_notify_window(sprout_game* game, void* window, uint32_t message, sprout_error* error) {
  return guarded(error, [&] {
    require_given(game);
    auto* target = static_cast<HWND>(window);
    if (target == nullptr) return game->events.set_notify({});
    if (!::IsWindow(target)) sprout::fail(sprout::Fault::invalid, "`window` is not the handle of a window");
    game->events.set_notify([target, message] { ::PostMessageW(target, message, 0, 0); });
  });
}
