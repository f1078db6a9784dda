/*
 * Each program writes the file that its first argument names, and then reads that of the second, which another build
 * may have written. It prints only what does not depend on a library's version.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SHOW(value) printf(" %lld", (long long)(value))

enum { LENGTH = 300000, WIDTH = 333, HEIGHT = 200 };

/* Every byte, line ends and Ctrl+Z among them, with enough order to be compressed. */
static inline unsigned char *sample(void) {
    unsigned char *bytes = malloc(LENGTH);
    for (uint32_t i = 0, noise = 1; i < LENGTH; i++) noise = noise * 1664525 + 1013904223, bytes[i] = i / 3 % WIDTH + i / 999 + (noise >> 30);
    return bytes;
}

static inline void show_hash(const void *bytes, size_t size) {
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const unsigned char *)bytes)[i]) * 16777619;
    printf(" %08x", hash);
}
