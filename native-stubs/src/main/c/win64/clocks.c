/* time.h, and the clocks of kernel32. A time_t has 64 bits, and a struct tm is the first nine fields of glibc's. */
#include "c_locale.h"
#include "win64.h"
#include <errno.h>
#include <string.h>
#include <time.h>

enum { TM_SIZE = 9 * sizeof(int), BILLION = 1000000000, MILLION = 1000000 };

static int64_t started;
static __thread int shared_tm[9];
static __thread char shared_text[26];

static int64_t nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * BILLION + now.tv_nsec;
}

__attribute__((constructor)) static void note_start(void) { started = nanoseconds(CLOCK_MONOTONIC); }

/* On Windows this is the time that has passed, in milliseconds, and not the processor's. */
ADAPT(int32_t, clock, void) { return (nanoseconds(CLOCK_MONOTONIC) - started) / MILLION; }

ADAPT(int64_t, _time64, int64_t *copy) { return time(copy); }
ALSO(time, _time64);
ADAPT(double, _difftime64, int64_t later, int64_t earlier) { return later - earlier; }
ALSO(difftime, _difftime64);

static struct tm widened(const void *fields) {
    struct tm full = {0};
    return *(struct tm *)memcpy(&full, fields, TM_SIZE);
}

static int split(void *fields, const int64_t *when, struct tm *(*convert)(const time_t *, struct tm *)) {
    struct tm full;
    if (*when < 0 || !convert(when, &full)) return memset(fields, -1, TM_SIZE), errno = EINVAL;
    return memcpy(fields, &full, TM_SIZE), 0;
}

static int64_t join(void *fields, time_t (*convert)(struct tm *)) {
    struct tm full = widened(fields);
    time_t when = convert(&full);
    if (when < 0) return errno = EINVAL, -1;
    return memcpy(fields, &full, TM_SIZE), when;
}

ADAPT(int, _gmtime64_s, void *fields, const int64_t *when) { return split(fields, when, gmtime_r); }
ADAPT(int, _localtime64_s, void *fields, const int64_t *when) { return split(fields, when, localtime_r); }
ADAPT(void *, _gmtime64, const int64_t *when) { return split(shared_tm, when, gmtime_r) ? NULL : shared_tm; }
ALSO(gmtime, _gmtime64);
ADAPT(void *, _localtime64, const int64_t *when) { return split(shared_tm, when, localtime_r) ? NULL : shared_tm; }
ALSO(localtime, _localtime64);
ADAPT(int64_t, _mktime64, void *fields) { return join(fields, mktime); }
ALSO(mktime, _mktime64);
ADAPT(int64_t, _mkgmtime64, void *fields) { return join(fields, timegm); }
ALSO(_mkgmtime, _mkgmtime64);

ADAPT(char *, asctime, const void *fields) {
    struct tm full = widened(fields);
    return asctime_r(&full, shared_text);
}

ADAPT(char *, _ctime64, const int64_t *when) { return win64__localtime64(when) ? win64_asctime(shared_tm) : NULL; }
ALSO(ctime, _ctime64);

ADAPT(int, asctime_s, char *text, size_t room, const void *fields) {
    REQUIRE(text && room >= sizeof shared_text);
    struct tm full = widened(fields);
    return asctime_r(&full, text) ? 0 : (errno = EINVAL);
}

ADAPT(int, _ctime64_s, char *text, size_t room, const int64_t *when) {
    int fields[9];
    return split(fields, when, localtime_r) ? errno : win64_asctime_s(text, room, fields);
}

ADAPT(void, _tzset, void) { tzset(); }
ALSO(tzset, _tzset);

/* Windows has '#' for glibc's '-', and takes the zone from the process rather than from the fields. */
ADAPT(size_t, strftime, char *text, size_t size, const char *format, const void *fields) {
    char translated[strlen(format) + 1];
    strcpy(translated, format);
    for (char *at = translated; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == '#') at[1] = '-';
    struct tm full = widened(fields);
    tzset();
    full.tm_gmtoff = -timezone + (full.tm_isdst > 0 ? 3600 : 0);
    return strftime_l(text, size, translated, &full, c_locale());
}

/* MinGW numbers its first four clocks as Linux does. */
ADAPT(int, clock_gettime, unsigned clock, struct win_timespec *now) {
    if (clock > CLOCK_THREAD_CPUTIME_ID) return errno = EINVAL, -1;
    int64_t total = nanoseconds(clock);
    return *now = (struct win_timespec){total / BILLION, total % BILLION}, 0;
}

ADAPT(int, _timespec64_get, struct win_timespec *now, int base) {
    return base == TIME_UTC && win64_clock_gettime(CLOCK_REALTIME, now) == 0 ? base : 0;
}

ADAPT(int, gettimeofday, int32_t *now, UNUSED void *zone) {
    int64_t total = nanoseconds(CLOCK_REALTIME);
    if (now) now[0] = total / BILLION, now[1] = total % BILLION / 1000;
    return 0;
}

ADAPT(uint64_t, GetTickCount64, void) { return nanoseconds(CLOCK_BOOTTIME) / MILLION; }
ADAPT(uint32_t, GetTickCount, void) { return win64_GetTickCount64(); }
ADAPT(int, QueryPerformanceFrequency, int64_t *ticks) { return *ticks = TICKS_PER_SECOND, true; }
ADAPT(int, QueryPerformanceCounter, int64_t *ticks) { return *ticks = nanoseconds(CLOCK_MONOTONIC) / 100, true; }

/* From the year 1601, in two halves that need not be aligned as one. */
ADAPT(void, GetSystemTimeAsFileTime, void *now) {
    int64_t ticks = nanoseconds(CLOCK_REALTIME) / 100 + SECONDS_BEFORE_1970 * TICKS_PER_SECOND;
    memcpy(now, &ticks, sizeof ticks);
}
ALSO(GetSystemTimePreciseAsFileTime, GetSystemTimeAsFileTime);

static int rest(struct timespec left) {
    while (clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left) == EINTR) {}
    return 0;
}

ADAPT(void, Sleep, uint32_t milliseconds) { rest((struct timespec){milliseconds / 1000, milliseconds % 1000 * MILLION}); }
ADAPT(int, sleep, uint32_t seconds) { return rest((struct timespec){seconds, 0}); }
ADAPT(int, usleep, uint32_t micros) { return rest((struct timespec){micros / MILLION, micros % MILLION * 1000}); }

ADAPT(int, nanosleep, const struct win_timespec *span, UNUSED void *left) {
    if (span->seconds < 0 || (uint32_t)span->nanoseconds >= BILLION) return errno = EINVAL, -1;
    return rest((struct timespec){span->seconds, span->nanoseconds});
}
