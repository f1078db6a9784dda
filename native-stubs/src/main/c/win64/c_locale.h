#ifndef TENON_C_LOCALE_H
#define TENON_C_LOCALE_H

#include <locale.h>

/* The JVM sets the process's locale from the environment. glibc has this one ready, so it is never freed. */
static inline locale_t c_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

#endif
