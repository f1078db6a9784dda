/* The functions of xlocale.h, on which libc++ is built. A null locale is the C locale. */
#include "darwin.h"
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

int darwin___maskrune(int, unsigned long);
struct lconv *darwin_localeconv(void);

static locale_t host_locale(locale_t locale) {
    return locale ? locale : newlocale(LC_ALL_MASK, "C", NULL); /* glibc allocates nothing for that one */
}

locale_t darwin_newlocale(int mask, const char *name, locale_t base) {
    static const struct flag known[] = {{1, LC_COLLATE_MASK},  {2, LC_CTYPE_MASK},    {4, LC_MESSAGES_MASK},
                                        {8, LC_MONETARY_MASK}, {16, LC_NUMERIC_MASK}, {32, LC_TIME_MASK}};
    int host = flags_from_darwin(mask, known, COUNT(known));
    return host < 0 ? NULL : newlocale(host, name ? name : "C", base == LC_GLOBAL_LOCALE ? duplocale(base) : base);
}

locale_t darwin_duplocale(locale_t locale) { return duplocale(host_locale(locale)); }

int darwin_freelocale(locale_t locale) {
    if (!locale || locale == LC_GLOBAL_LOCALE) return fail(EINVAL);
    freelocale(locale);
    return 0;
}

#define IN_LOCALE(call)                                                                                                \
    locale_t before = uselocale(host_locale(locale));                                                                  \
    __auto_type result = call;                                                                                         \
    uselocale(before);                                                                                                 \
    return result

int darwin___maskrune_l(int c, unsigned long mask, locale_t locale) { IN_LOCALE(darwin___maskrune(c, mask)); }
int darwin____tolower_l(int c, locale_t locale) { IN_LOCALE(towlower(c)); }
int darwin____toupper_l(int c, locale_t locale) { IN_LOCALE(towupper(c)); }
int darwin____mb_cur_max_l(locale_t locale) { IN_LOCALE(MB_CUR_MAX); }
struct lconv *darwin_localeconv_l(locale_t locale) { IN_LOCALE(darwin_localeconv()); }

long darwin_strtoll_l(const char *text, char **end, int base, locale_t locale) { IN_LOCALE(strtoll(text, end, base)); }
long darwin_strtoull_l(const char *text, char **end, int base, locale_t locale) {
    IN_LOCALE(strtoull(text, end, base));
}
float darwin_strtof_l(const char *text, char **end, locale_t locale) { IN_LOCALE(strtof(text, end)); }
double darwin_strtod_l(const char *text, char **end, locale_t locale) { IN_LOCALE(strtod(text, end)); }
long double darwin_strtold_l(const char *text, char **end, locale_t locale) { IN_LOCALE(strtold(text, end)); }
ALSO(strtol_l, strtoll_l);
ALSO(strtoul_l, strtoull_l);

int darwin_strcoll_l(const char *left, const char *right, locale_t locale) { IN_LOCALE(strcoll(left, right)); }
int darwin_wcscoll_l(const wchar_t *left, const wchar_t *right, locale_t locale) { IN_LOCALE(wcscoll(left, right)); }
size_t darwin_strxfrm_l(char *to, const char *from, size_t room, locale_t locale) {
    IN_LOCALE(strxfrm(to, from, room));
}
size_t darwin_wcsxfrm_l(wchar_t *to, const wchar_t *from, size_t room, locale_t locale) {
    IN_LOCALE(wcsxfrm(to, from, room));
}
size_t darwin_strftime_l(char *text, size_t room, const char *format, const struct tm *time, locale_t locale) {
    IN_LOCALE(strftime(text, room, format, time));
}

wint_t darwin_btowc_l(int byte, locale_t locale) { IN_LOCALE(btowc(byte)); }
int darwin_wctob_l(wint_t c, locale_t locale) { IN_LOCALE(wctob(c)); }
int darwin_mbtowc_l(wchar_t *c, const char *bytes, size_t size, locale_t locale) { IN_LOCALE(mbtowc(c, bytes, size)); }
size_t darwin_mbrlen_l(const char *bytes, size_t size, mbstate_t *state, locale_t locale) {
    IN_LOCALE(mbrlen(bytes, size, state));
}
size_t darwin_wcrtomb_l(char *bytes, wchar_t c, mbstate_t *state, locale_t locale) {
    IN_LOCALE(wcrtomb(bytes, c, state));
}
size_t darwin_mbrtowc_l(wchar_t *c, const char *bytes, size_t size, mbstate_t *state, locale_t locale) {
    IN_LOCALE(mbrtowc(c, bytes, size, state));
}
size_t darwin_mbsrtowcs_l(wchar_t *to, const char **from, size_t room, mbstate_t *state, locale_t locale) {
    IN_LOCALE(mbsrtowcs(to, from, room, state));
}
size_t darwin_mbsnrtowcs_l(wchar_t *to, const char **from, size_t size, size_t room, mbstate_t *state,
                           locale_t locale) {
    IN_LOCALE(mbsnrtowcs(to, from, size, room, state));
}
size_t darwin_wcsnrtombs_l(char *to, const wchar_t **from, size_t size, size_t room, mbstate_t *state,
                           locale_t locale) {
    IN_LOCALE(wcsnrtombs(to, from, size, room, state));
}

int darwin_vsnprintf_l(char *text, size_t room, locale_t locale, const char *format, va_list arguments) {
    IN_LOCALE(vsnprintf(text, room, format, arguments));
}
int darwin_vasprintf_l(char **text, locale_t locale, const char *format, va_list arguments) {
    IN_LOCALE(vasprintf(text, format, arguments));
}
int darwin_vsscanf_l(const char *text, locale_t locale, const char *format, va_list arguments) {
    IN_LOCALE(vsscanf(text, format, arguments));
}

int darwin_snprintf_l(char *text, size_t room, locale_t locale, const char *format, ...) {
    WITH_ARGUMENTS(format, darwin_vsnprintf_l(text, room, locale, format, arguments));
}
int darwin_asprintf_l(char **text, locale_t locale, const char *format, ...) {
    WITH_ARGUMENTS(format, darwin_vasprintf_l(text, locale, format, arguments));
}
int darwin_sscanf_l(const char *text, locale_t locale, const char *format, ...) {
    WITH_ARGUMENTS(format, darwin_vsscanf_l(text, locale, format, arguments));
}
