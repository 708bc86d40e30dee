/* How the test game hears of events: in a message pump on Windows. */
#pragma once

#include <sprout/sprout.h>

sprout_status pump_open(sprout_game* game, sprout_error* error);
void pump_next(sprout_game* game, sprout_event* event);
