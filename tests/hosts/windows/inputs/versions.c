#ifndef VERSION
#define VERSION 1
#endif

static int calls;

int version(int argument) { return 100 * VERSION + argument + 10 * calls++; }

double mix(double a, int b, double c, int d, double e) { return a + b + c + d + e; }

#ifdef PARKS
extern volatile int gate;
void Sleep(unsigned);

int park(int waits) {
  for (gate = 1; gate;)
    if (waits) Sleep(50);
  return VERSION;
}
#endif
