/* Dates as kernel32 has them, and what the C runtime tells of the time zone. */
#include "win64.h"
#include <errno.h>
#include <string.h>
#include <time.h>

struct date {
    uint16_t year, month, weekday, day, hour, minute, second, millisecond;
};

static void split(struct date *date, time_t seconds, int millisecond, struct tm *(*convert)(const time_t *, struct tm *)) {
    struct tm it;
    convert(&seconds, &it);
    *date = (struct date){it.tm_year + 1900, it.tm_mon + 1, it.tm_wday, it.tm_mday, it.tm_hour, it.tm_min, it.tm_sec, millisecond};
}

static struct timespec now(void) {
    struct timespec time;
    return clock_gettime(CLOCK_REALTIME, &time), time;
}

static void split_now(struct date *date, struct tm *(*convert)(const time_t *, struct tm *)) {
    struct timespec time = now();
    split(date, time.tv_sec, time.tv_nsec / 1000000, convert);
}

ADAPT(void, GetSystemTime, struct date *date) { split_now(date, gmtime_r); }
ADAPT(void, GetLocalTime, struct date *date) { split_now(date, localtime_r); }

ADAPT(int, FileTimeToSystemTime, const file_time *ticks, struct date *date) {
    if (*ticks < 0) return fail_with(ERROR_INVALID_PARAMETER);
    return split(date, *ticks / TICKS_PER_SECOND - SECONDS_BEFORE_1970, *ticks % TICKS_PER_SECOND / 10000, gmtime_r), true;
}

/* A field that is out of range is an error, where timegm would carry it over. */
ADAPT(int, SystemTimeToFileTime, const struct date *date, file_time *ticks) {
    struct tm it = {.tm_year = date->year - 1900, .tm_mon = date->month - 1, .tm_mday = date->day,
                    .tm_hour = date->hour,        .tm_min = date->minute,    .tm_sec = date->second};
    time_t seconds = timegm(&it);
    struct date again;
    split(&again, seconds, date->millisecond % 1000, gmtime_r);
    again.weekday = date->weekday;
    if (date->year < 1601 || date->year > 30827 || memcmp(&again, date, sizeof again) != 0) return fail_with(ERROR_INVALID_PARAMETER);
    return *ticks = (seconds + SECONDS_BEFORE_1970) * TICKS_PER_SECOND + date->millisecond * 10000, true;
}

ADAPT(int, CompareFileTime, const file_time *a, const file_time *b) { return ((uint64_t)*a > (uint64_t)*b) - ((uint64_t)*a < (uint64_t)*b); }

struct moment {
    int64_t seconds;
    uint16_t milliseconds;
    int16_t minutes_west, is_summer;
};

ADAPT(int, _ftime64_s, struct moment *moment) {
    struct timespec time = now();
    struct tm local;
    tzset();
    localtime_r(&time.tv_sec, &local);
    return *moment = (struct moment){time.tv_sec, time.tv_nsec / 1000000, timezone / 60, local.tm_isdst > 0}, 0;
}
ALSO(_ftime64, _ftime64_s);

ADAPT(int, _get_timezone, int32_t *seconds_west) { return tzset(), *seconds_west = timezone, 0; }
ADAPT(int, _get_daylight, int *has_summer) { return tzset(), *has_summer = daylight, 0; }
