#define JOIN(a, b) a##b
#define NAMED(a, b) JOIN(a, b)

int NAMED(NAME, _count);

__attribute__((constructor)) static void start(void) { NAMED(NAME, _count) = 10; }

int NAMED(NAME, _twice)(int value) { return NAMED(NAME, _count)++, 2 * value; }
