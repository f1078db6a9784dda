// Writes where the harness does not read.
#include <stdio.h>

int main(void) { return !freopen("/dev/null", "w", stdout) || puts("hello") < 0; }
