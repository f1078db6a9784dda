#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

static int say(const char *format, ...) {
  va_list rest;
  va_start(rest, format);
  int length = vfprintf(stdout, format, rest);
  va_end(rest);
  return length;
}

static void print(void) {
  printf("%ld %lu %lx %lld %I64d %I32d %zu %hd %hhd %" PRIu64 "\n", -1L, ULONG_MAX, -2L, LLONG_MIN, 1LL << 40, -7,
         sizeof(long), 70000, 300, UINT64_MAX);
  printf("[%5d] [%-5d] [%05d] [%+d] [% d] [%.3d] [%#x] [%#o] [%*d] [%-*d] [%.*d]\n", 1, 2, 3, 4, 5, 6, 255, 8, 4, 7, -4, 8, -1, 9);
  printf("%f %.2e %g %G %10.3f %-10.1f| %#.0f %g\n", 1.5, 12345.678, 0.0001, 1e-10, -2.25, 3.0, 4.0, 1e100);
  printf("%Lf %.20Lg %f %F %5f %p\n", 1.25L, 1.0L / 3, INFINITY, -INFINITY, NAN, (void *)0xbeef);
  printf("[%s] [%8s] [%-8s] [%.2s] [%c] [%3c] [%ls] [%5.2ls] [%lc] [%S] [%s] 100%%\n", "a", "b", "c", "def", 'g', 'h',
         L"wide", L"wide", L'w', L"also", (char *)NULL);
  int count = 0, length = say("%d %f %d %f %d %f %s\n", 1, 2.0, 3, 4.0, 5, 6.0, "seven");
  printf("12345%n %300.1f\n", &count, 0.5);
  char small[6] = "xxxxx";
  printf("%d %d %d", length, count, snprintf(NULL, 0, "%d", 123456));
  printf(" %d", snprintf(small, sizeof small, "%s", "truncated"));
  printf(" %s", small);
  printf(" %d", _snprintf(small, 3, "%d", 98765));
  printf(" %s\n", small);
  wchar_t text[32];
  length = swprintf(text, 32, L"%ls-%d-%5.1f", L"\x3a9x", 42, 2.5);
  printf("%d %x %ls\n", length, text[0], text + 1);
}

static void scan(void) {
  struct { long value, after; } pair = {0, 77};
  long long big;
  short half;
  unsigned char byte;
  float single;
  double twice;
  long double extended;
  int consumed, hex;
  char word[8], set[8], letters[4] = "...";
  wchar_t wide[8];
  int found = sscanf("-5 123456789012 300 7 1.5 2.5 3.5 0x1f", "%ld %I64d %hd %hhu %f %lf %Lf %i%n", &pair.value, &big,
                     &half, &byte, &single, &twice, &extended, &hex, &consumed);
  printf("%d: %ld %ld %lld %d %d %.1f %.1f %.1Lf %d %d\n", found, pair.value, pair.after, big, half, byte, single, twice,
         extended, hex, consumed);
  found = sscanf("skip toolongword ab]c,50% xy wide", "%*s %7s%*s %[]a-c],%d%% %2c %ls", word, set, &hex, letters, wide);
  printf("%d: %s %s %d %s %ls\n", found, word, set, hex, letters, wide);
  printf("%d %d %d\n", sscanf("", "%d", &hex), sscanf("x", "%d", &hex), sscanf("1;2", "%d,%d", &hex, &hex));
}

int main(void) {
  print();
  scan();
  return 0;
}
