#include "checksum.h"

static unsigned table[256];
static _Atomic int calls;

__attribute__((constructor)) static void fill_table(void) {
    for (unsigned byte = 0; byte < 256; byte++) {
        unsigned sum = byte;
        for (int bit = 0; bit < 8; bit++) sum = sum & 1 ? 0xedb88320 ^ sum >> 1 : sum >> 1;
        table[byte] = sum;
    }
}

unsigned checksum_of(const char *text) {
    calls++;
    unsigned sum = ~0u;
    for (; *text; text++) sum = table[(sum ^ (unsigned char)*text) & 0xff] ^ sum >> 8;
    return ~sum;
}

int checksum_calls(void) { return calls; }
