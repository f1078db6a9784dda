/* Numbers from and to text, and the arithmetic of stdlib.h. */
#include "c_locale.h"
#include "win64.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

ADAPT(int64_t, strtoll, const char *text, char **end, int base) { return strtoll_l(text, end, base, c_locale()); }
ALSO(_strtoi64, strtoll);
ALSO(strtoimax, strtoll);

ADAPT(uint64_t, strtoull, const char *text, char **end, int base) { return strtoull_l(text, end, base, c_locale()); }
ALSO(_strtoui64, strtoull);
ALSO(strtoumax, strtoull);

ADAPT(int32_t, strtol, const char *text, char **end, int base) {
    int64_t value = win64_strtoll(text, end, base);
    return value == (int32_t)value ? value : (errno = ERANGE, value < 0 ? INT32_MIN : INT32_MAX);
}

ADAPT(uint32_t, strtoul, const char *text, char **end, int base) {
    uint64_t value = win64_strtoull(text, end, base);
    bool negated = text[strspn(text, " \t\n\v\f\r")] == '-';
    bool saturated = value == UINT64_MAX && errno == ERANGE;
    return !saturated && (negated ? -value : value) <= UINT32_MAX ? value : (errno = ERANGE, UINT32_MAX);
}

ADAPT(int32_t, atoi, const char *text) { return win64_strtol(text, NULL, 10); }
ALSO(atol, atoi);
ADAPT(int64_t, atoll, const char *text) { return win64_strtoll(text, NULL, 10); }
ALSO(_atoi64, atoll);

ADAPT(double, strtod, const char *text, char **end) { return strtod_l(text, end, c_locale()); }
ALSO(__strtod, strtod);
ALSO(__mingw_strtod, strtod);
ADAPT(float, strtof, const char *text, char **end) { return strtof_l(text, end, c_locale()); }
ALSO(__mingw_strtof, strtof);
ADAPT(double, atof, const char *text) { return win64_strtod(text, NULL); }

ADAPT(long double *, __mingw_strtold, long double *result, const char *text, char **end) {
    return *result = strtold_l(text, end, c_locale()), result;
}

ADAPT(char *, _ui64toa, uint64_t value, char *text, int base) {
    REQUIRE(base >= 2 && base <= 36);
    size_t length = 1;
    for (uint64_t rest = value / base; rest > 0; rest /= base) length++;
    for (text[length] = 0; length > 0; value /= base) text[--length] = "0123456789abcdefghijklmnopqrstuvwxyz"[value % base];
    return text;
}

ADAPT(char *, _i64toa, int64_t value, char *text, int base) {
    if (value >= 0 || base != 10) return win64__ui64toa(value, text, base);
    return *text = '-', win64__ui64toa(-(uint64_t)value, text + 1, base) - 1;
}

ADAPT(char *, _ultoa, uint32_t value, char *text, int base) { return win64__ui64toa(value, text, base); }
ALSO(ultoa, _ultoa);

ADAPT(char *, _itoa, int32_t value, char *text, int base) {
    return base == 10 ? win64__i64toa(value, text, base) : win64__ultoa(value, text, base);
}
ALSO(itoa, _itoa);
ALSO(_ltoa, _itoa);
ALSO(ltoa, _itoa);

static int copy_digits(char *text, size_t room, const char *digits) {
    REQUIRE(text && strlen(digits) < room);
    return strcpy(text, digits), 0;
}

#define SECURE(name, type) \
    ADAPT(int, name##_s, type value, char *text, size_t room, int base) { return copy_digits(text, room, win64_##name(value, (char[66]){0}, base)); }

SECURE(_ui64toa, uint64_t) SECURE(_i64toa, int64_t) SECURE(_ultoa, uint32_t) SECURE(_itoa, int32_t)
ALSO(_ltoa_s, _itoa_s);

ADAPT(int32_t, abs, int32_t value) { return value < 0 ? -(uint32_t)value : (uint32_t)value; }
ALSO(labs, abs);
ADAPT(int64_t, llabs, int64_t value) { return value < 0 ? -(uint64_t)value : (uint64_t)value; }
ALSO(_abs64, llabs);
ALSO(imaxabs, llabs);

ADAPT(div_t, div, int32_t dividend, int32_t divisor) { return (div_t){dividend / divisor, dividend % divisor}; }
ALSO(ldiv, div);
ADAPT(lldiv_t, lldiv, int64_t dividend, int64_t divisor) { return (lldiv_t){dividend / divisor, dividend % divisor}; }
ALSO(imaxdiv, lldiv);

ADAPT(uint16_t, _byteswap_ushort, uint16_t value) { return __builtin_bswap16(value); }
ADAPT(uint32_t, _byteswap_ulong, uint32_t value) { return __builtin_bswap32(value); }
ADAPT(uint64_t, _byteswap_uint64, uint64_t value) { return __builtin_bswap64(value); }
