#include <math.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

int main(void) {
  char text[16];
  wchar_t wide[16];
  printf("%ld %e %Lf %p %a %f %E [%05s]\n", -1L, 1234.5, 0.25, (void *)0xbeef, 1.5, -NAN, INFINITY, "ab");
  printf("%d %s\n", sprintf_s(text, sizeof text, "%d-%s", 12, "ab"), text);
  printf("%d %s\n", _snprintf_s(text, sizeof text, _TRUNCATE, "%s%s", "0123456789", "abcdefghij"), text);
  printf("%d %s\n", _snprintf_s(text, sizeof text, 3, "%d", 123456), text);
  printf("%d %d\n", _scprintf("%5d", 1), snprintf(text, 4, "%s", "long text"));
  printf("%d %ls\n", swprintf(wide, 16, L"%s %S %hs", L"one", "two", "3"), wide);
  printf("%d\n", swprintf(wide, 4, L"%d", 123456));
  wprintf(L"%s %d\n", L"wide output", 5);
  long number;
  printf("%d", sscanf_s("17 word", "%ld %s", &number, text, (unsigned)sizeof text));
  printf(" %ld %s", number, text);
  printf(" %d\n", sscanf_s("toolong", "%s", text, 3u));
  strcpy_s(text, sizeof text, "abc");
  strcat_s(text, sizeof text, "def");
  printf("%s", text);
  printf(" %d", strncpy_s(text, 4, "uvwxyz", _TRUNCATE));
  printf(" %s\n", text);
  return 0;
}
