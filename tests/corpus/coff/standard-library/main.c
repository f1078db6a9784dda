#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

static void numbers(void) {
  char *end, text[40];
  errno = 0;
  long clamped = strtol("3000000000", &end, 10);
  printf("%ld %d %lu %lu %ld %lld\n", clamped, errno == ERANGE, strtoul("-1", NULL, 10), strtoul("5000000000", NULL, 10),
         atol("-42"), strtoll("3000000000", NULL, 0));
  ldiv_t small = ldiv(-17, 5);
  lldiv_t large = lldiv(1LL << 40, 1000);
  printf("%ld %ld %lld %lld %ld %.2f\n", small.quot, small.rem, large.quot, large.rem, labs(-9), strtod("2.75x", &end));
  printf("%s", _itoa(-255, text, 16));
  printf(" %s", _i64toa(-1234567890123LL, text, 10));
  for (int i = 0; i < 3; i++) printf(" %d", rand());
  srand(2024);
  printf(" %d %d\n", rand(), RAND_MAX);
}

static void texts(void) {
  char list[] = "a,b;;c", name[] = "MiXed";
  for (char *token = strtok(list, ",;"); token; token = strtok(NULL, ",;")) printf("%s|", token);
  printf(" %d %d %d %s", strcmp("a", "z"), memcmp("z", "a", 1), _stricmp("Abc", "aBC"), strstr("haystack", "st"));
  printf(" %s", _strrev(_strupr(name)));
  int counts[6] = {0};
  for (int c = 0; c < 256; c++) {
    counts[0] += !!isalpha(c), counts[1] += !!isprint(c), counts[2] += !!ispunct(c), counts[3] += !!isspace(c);
    counts[4] += !!iscntrl(c), counts[5] += toupper(c) != c;
  }
  for (int i = 0; i < 6; i++) printf(" %d", counts[i]);
  wchar_t wide[16];
  wcscat(wcscpy(wide, L"wide "), L"text");
  printf("\n%d %d %ls %d %s\n", (int)wcslen(wide), wcscmp(wide, L"wide") > 0, wcsrchr(wide, L'e'),
         (int)mbstowcs(wide + 12, "abc", 4), localeconv()->decimal_point);
}

static void mathematics(void) {
  volatile double x = 0.75, huge = HUGE_VAL;
  int exponent;
  double fraction = frexp(48 * x, &exponent);
  printf("%.9f %.9f %.6f %.9f %.4f %d %ld %.1f\n", sin(x), pow(x, 2.5), cosf(x), atan2(x, 2), fraction, exponent,
         lround(x * 10), fma(x, 4, 1));
  printf("%d %d %d %d\n", !!isinf(huge), !!isnan(huge - huge), fpclassify(x) == FP_NORMAL, !!signbit(-x));
}

static void calendar(void) {
  struct { struct tm fields; int after; } guarded = {.after = 99};
  time_t when = 4102444800 + 86400 * 45 + 3723;
  gmtime_s(&guarded.fields, &when);
  char text[64];
  strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S %a %b %j %#m", gmtime(&when));
  guarded.fields.tm_mday += 20;
  printf("%s %.0f", text, difftime(_mkgmtime(&guarded.fields), when));
  printf(" %d %d %d\n", guarded.fields.tm_mon, guarded.after, time(NULL) > 1600000000 && clock() < 60 * CLOCKS_PER_SEC);
}

int main(void) {
  numbers();
  texts();
  mathematics();
  calendar();
  char *aligned = _aligned_realloc(strcpy(_aligned_malloc(10, 256), "kept"), 5000, 256);
  _putenv("Tenon_Setting=on");
  printf("%s %d %s\n", aligned, (int)((size_t)aligned % 256), getenv("TENON_SETTING"));
  _aligned_free(aligned);
  return 0;
}
