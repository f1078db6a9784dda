/* For an isolated session. */
static __thread int calls;

int count(int step) { return calls += step; }

int read_at(int address) { return *(volatile int *)(long)address + 1; }
