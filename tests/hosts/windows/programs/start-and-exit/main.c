#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static jmp_buf back;

static void first(void) { puts("first handler"); }
static void second(void) { puts("second handler"); }
static void on_fault(int number) { printf("signal %d\n", number), exit(7); }

__attribute__((constructor)) static void start(void) { atexit(first); }
__attribute__((destructor)) static void stop(void) { puts("destructor"); }
__attribute__((noinline)) static void jump(void) { longjmp(back, 5); }

int main(int count, char **arguments, char **environment) {
  int parsed, found = 0;
  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &parsed);
  for (int i = 1; i < count; i++) printf("%s %s %ls\n", arguments[i], __argv[i], wide[i]);
  while (*environment) found += strcmp(*environment++, "WINEDEBUG=-all") == 0;
  printf("%d %d %d, %d %s\n", count, __argc, parsed, found, getenv("WINEDEBUG"));
  volatile long double three = 3;
  printf("%.20Lf\n", 1 / three);
  if (!setjmp(back)) jump();
  atexit(second);
  signal(SIGSEGV, on_fault);
  volatile int *volatile nowhere = NULL;
  return *nowhere;
}
