#include <stdio.h>

#define TEXT(name) #name
#define NAMED(name) TEXT(name)

extern int calls;
extern __thread int shared;
extern int absent(void) __attribute__((weak));

static __thread volatile long own = 40, other;
static volatile char byte = 1;
static volatile short half = 2;
static volatile long word = 3;

void NAME(void) {
    own += ++other;
    fprintf(stdout, "%s %d %d %ld %ld %d\n", NAMED(NAME), ++calls, ++shared, own, byte + half + word, absent ? absent() : -1);
}
