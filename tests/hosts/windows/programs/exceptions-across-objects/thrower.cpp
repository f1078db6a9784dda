#include "shared.h"

static void raise_split(int length) { throw Split(length); }

void fail(int length) { shared_frame(raise_split, length); }
