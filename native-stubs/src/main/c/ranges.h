/* The ranges of memory that a scan of threads asks about. */
#include <stddef.h>
#include <stdint.h>

struct range {
    uintptr_t start, end;
};

/* How a scan has ended. ThreadScan.java has the same numbers. */
enum verdict { PROVEN, THREADS_HIDDEN, THREAD_UNREAD, NO_FREE_SIGNAL, NO_ANSWER, FOREIGN_STACK };

struct question {
    const struct range *ranges; /* in order, and apart */
    size_t count;
    unsigned char *used; /* a byte for each */
};

static const struct range *range_of(const struct range *ranges, size_t count, uintptr_t address) {
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (address < ranges[middle].start) high = middle;
        else if (address >= ranges[middle].end) low = middle + 1;
        else return &ranges[middle];
    }
    return NULL;
}

/* The scanning thread has handled the ranges' bounds, and has them lying about. No return address is such a bound. */
static void note_address(const struct question *question, uintptr_t address, int of_scanner) {
    const struct range *range = range_of(question->ranges, question->count, address);
    if (range && !(of_scanner && address == range->start)) question->used[range - question->ranges] = 1;
}
