#ifndef VERSION
#define VERSION 1
#endif

static int calls;

int version(int argument) { return 100 * VERSION + argument + 10 * calls++; }

double mix(double a, int b, double c, int d, double e) { return a + b + c + d + e; }
