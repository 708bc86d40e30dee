#include "pump.h"

sprout_status pump_open(sprout_game* game, sprout_error* error) {
  (void)game;
  (void)error;
  return SPROUT_OK;
}

void pump_next(sprout_game* game, sprout_event* event) { sprout_next_event(game, SPROUT_FOREVER, event); }
