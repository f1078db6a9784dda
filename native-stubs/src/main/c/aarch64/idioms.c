/* See idioms.h. */
#include "idioms.h"
#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_SETUP = 12, TEST_LENGTH = 8 };

static bool is_call(uint32_t instruction) { return instruction >> 26 == 0x25; }

static bool is_branch(uint32_t instruction) { return (instruction >> 26 & 7) == 5 && instruction >> 12 != 0xd5032; /* a hint */ }

static void *callee(const uint32_t *call) { return (void *)(call + ((int32_t)(*call << 6) >> 6)); }

void *find_get_globals(const unsigned char *code, const unsigned char *end) {
    for (const uint32_t *call = (const void *)code; (const uint32_t *)end - call > LONGEST_SETUP; call++) {
        bool loads = false, adds = false;
        for (int i = 1; is_call(*call) && i <= LONGEST_SETUP && !is_branch(call[i]); i++) {
            loads |= call[i] >> 10 == 0xb9400800 >> 10;          /* ldr wN, [xM, #8] */
            adds |= loads && call[i] >> 10 == 0x11000400 >> 10;  /* add wN, wN, #1 */
            if (adds && call[i] >> 10 == 0xb9000800 >> 10) return callee(call);
        }
    }
    return NULL;
}

void *find_panic_drop(const unsigned char *code) {
    const uint32_t *at = (const void *)code, *limit = at + LONGEST_SETUP;
    for (; at < limit && !is_branch(*at); at++) {
        bool loads = (*at >> 25 & 5) == 4 && *at >> 22 & 1;
        if (loads && (*at >> 5 & 31) < 29) return NULL; /* Not from the frame: part of the work has been inlined. */
    }
    return is_call(at[0]) && (at[1] >> 26 & 0x1f) == 5 ? callee(at) : NULL;
}

static size_t *word_of_descriptor(const uint32_t *adrp, uint32_t add) {
    int64_t pages = (int32_t)((*adrp >> 5 & 0x7ffff) << 13 | (*adrp >> 29 & 3) << 11) >> 11;
    void *const *descriptor = (void *)(((uintptr_t)adrp & -4096) + pages * 4096 + (add >> 10 & 0xfff));
    return (size_t *)((char *)__builtin_thread_pointer() + ((intptr_t (*)(const void *))*descriptor)(descriptor));
}

size_t *next_tested_thread_local(const unsigned char **code, const unsigned char *end) {
    for (const uint32_t *at = (const void *)*code; (const uint32_t *)end - at >= TEST_LENGTH + 2; at++) {
        if (at[3] == 0xd63f0020                    /* blr x1 */
            && (at[0] & 0x9f00001f) == 0x90000000  /* adrp x0, descriptor */
            && (at[2] & 0xffc003ff) == 0x91000000  /* add x0, x0, descriptor */
            && at[4] == 0xd53bd048                 /* mrs x8, tpidr_el0 */
            && at[5] == 0xf8606908                 /* ldr x8, [x8, x0] */
            && at[6] == 0xf100011f                 /* cmp x8, #0 */
            && at[7] == 0x1a9f17e0                 /* cset w0, eq */
            && (at[9] == 0xd65f03c0 || at[9] == 0xd50323bf)) { /* ret, or autiasp */
            *code = (const void *)(at + TEST_LENGTH);
            return word_of_descriptor(at, at[2]);
        }
    }
    return NULL;
}
