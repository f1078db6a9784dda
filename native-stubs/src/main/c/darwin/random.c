/* The system's random numbers. */
#include "darwin.h"
#include <stdlib.h>
#include <sys/random.h>

void darwin_arc4random_buf(char *bytes, size_t size) {
    for (size_t done = 0; done < size; done += 256)
        if (getentropy(bytes + done, size - done < 256 ? size - done : 256) != 0) abort();
}

uint32_t darwin_arc4random(void) {
    uint32_t value;
    darwin_arc4random_buf((char *)&value, sizeof value);
    return value;
}

uint32_t darwin_arc4random_uniform(uint32_t bound) {
    uint32_t value;
    if (bound < 2) return 0;
    while ((value = darwin_arc4random()) < -bound % bound) {
    }
    return value % bound;
}

int darwin_CCRandomGenerateBytes(char *bytes, size_t size) { return darwin_arc4random_buf(bytes, size), 0; }
void darwin_sranddev(void) { srand(darwin_arc4random()); }
void darwin_srandomdev(void) { srandom(darwin_arc4random()); }
