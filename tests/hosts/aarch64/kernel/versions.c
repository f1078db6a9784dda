#include <unistd.h>

static __thread int calls;

int page_size(void) { return getpagesize(); }

/* Its return address is signed, and is all that leads back to its caller. */
int wait_at_gate(int sleeps);

int park(int sleeps) { return wait_at_gate(sleeps) + VERSION + 10 * ++calls; }
