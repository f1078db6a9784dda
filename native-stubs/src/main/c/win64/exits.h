#ifndef TENON_WIN64_EXITS_H
#define TENON_WIN64_EXITS_H

#include "unit.h"
#include "win64.h"

/* An adapter that is served for each unit gets the unit as its fourth argument, or null if the code owns the process. */

typedef WIN64 void (*win64_function)(void *);

/* Whether the program has called exit. */
extern bool is_exiting;

int when_unit_goes(void (*function)(void *), void *argument, struct unit *unit);

#endif
