/* What Microsoft's secure functions for narrow and wide text have in common. */
#ifndef TENON_WIN64_CHECKED_STRINGS_H
#define TENON_WIN64_CHECKED_STRINGS_H

#include "win64.h"

#define TRUNCATE SIZE_MAX

/* How much of a text is copied. Only a limit of TRUNCATE lets it be cut short. */
static inline size_t part_that_fits(size_t length, size_t room, size_t limit) {
    REQUIRE(length < room || (limit == TRUNCATE && room > 0));
    return length < room ? length : room - 1;
}

#endif
