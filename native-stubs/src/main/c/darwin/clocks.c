#include "darwin.h"
#include <time.h>

static clockid_t clock_from_darwin(int clock) {
    switch (clock) {
    case 0: return CLOCK_REALTIME;
    case 4: /* CLOCK_MONOTONIC_RAW, and the same but approximate */
    case 5:
    case 8: /* CLOCK_UPTIME_RAW, likewise */
    case 9: return CLOCK_MONOTONIC_RAW;
    case 6: return CLOCK_MONOTONIC;
    case 12: return CLOCK_PROCESS_CPUTIME_ID;
    case 16: return CLOCK_THREAD_CPUTIME_ID;
    default: return INT32_MAX;
    }
}

int darwin_clock_gettime(int clock, struct timespec *time) { return clock_gettime(clock_from_darwin(clock), time); }
int darwin_clock_getres(int clock, struct timespec *step) { return clock_getres(clock_from_darwin(clock), step); }

uint64_t darwin_clock_gettime_nsec_np(int clock) {
    struct timespec time;
    return darwin_clock_gettime(clock, &time) == 0 ? time.tv_sec * 1000000000ull + time.tv_nsec : 0;
}

uint64_t darwin_mach_absolute_time(void) { return darwin_clock_gettime_nsec_np(8); }

int darwin_mach_timebase_info(uint32_t ratio[2]) {
    ratio[0] = ratio[1] = 1;
    return 0;
}
