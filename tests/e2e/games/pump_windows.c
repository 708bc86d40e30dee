#include <windows.h>

#include "pump.h"

enum { kResourceReady = WM_APP + 1 };

sprout_status pump_open(sprout_game* game, sprout_error* error) {
  HWND window = CreateWindowExW(0, L"STATIC", L"reader", 0, 0, 0, 0, 0, HWND_MESSAGE, NULL, NULL, NULL);
  return sprout_notify_window(game, window, kResourceReady, error);
}

void pump_next(sprout_game* game, sprout_event* event) {
  MSG message;
  while (GetMessageW(&message, NULL, 0, 0) > 0) {
    if (message.message == kResourceReady && sprout_next_event(game, 0, event)) return;
    DispatchMessageW(&message);
  }
}
