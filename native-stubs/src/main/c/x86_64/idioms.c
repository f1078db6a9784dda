/* See idioms.h. */
#include "idioms.h"
#include <stdint.h>
#include <string.h>

/* The length of the instruction at `at` if it begins with these bytes, and else 0. */
#define IS(at, bytes, operand_size) (memcmp(at, bytes, sizeof bytes - 1) == 0 ? sizeof bytes - 1 + (operand_size) : 0)

enum { LONGEST_CALL = 6, LONGEST_SETUP = 32, LONGEST_TEST = 48 };

static int32_t displacement_before(const unsigned char *end) {
    int32_t value;
    memcpy(&value, end - sizeof value, sizeof value);
    return value;
}

static size_t call_length(const unsigned char *at) { return IS(at, "\xe8", 4) + IS(at, "\x67\xe8", 4) + IS(at, "\xff\x15", 4); }

static void *callee(const unsigned char *call) {
    const unsigned char *end = call + call_length(call), *named = end + displacement_before(end);
    return *call == 0xff ? *(void *const *)named : (void *)named;
}

/* The end of the instructions from here on that only make a frame, and move values among it and the registers. */
static const unsigned char *after_moves(const unsigned char *at) {
    for (const unsigned char *limit = at + LONGEST_SETUP; at < limit;) {
        const unsigned char *move = at + ((at[0] & 0xf0) == 0x40);
        size_t length = IS(at, "\xf3\x0f\x1e\xfa", 0) + IS(at, "\x48\x83\xec", 1) + IS(at, "\x48\x89\x34\x24", 0) +
                        IS(at, "\x48\x89\x75", 1) + IS(at, "\x48\x8b\x7d", 1) + ((at[0] & 0xf8) == 0x50);
        if (move[0] == 0x89 && move[1] >= 0xc0) length = move + 2 - at;
        if (!length) break;
        at += length;
    }
    return at;
}

void *find_get_globals(const unsigned char *code, const unsigned char *end) {
    for (; end - code > LONGEST_CALL + 2 * LONGEST_SETUP; code++) {
        const unsigned char *use = call_length(code) ? after_moves(code + call_length(code)) : NULL;
        if (use && (IS(use, "\x83\x40\x08\x01", 0) || IS(use, "\xff\x40\x08", 0))) return callee(code);
    }
    return NULL;
}

void *find_panic_drop(const unsigned char *code) {
    const unsigned char *call = after_moves(code), *next = call + call_length(call);
    /* Had part of the work been inlined, more would come between this call and the one that aborts. */
    return next != call && (call_length(next) || IS(next, "\xeb", 1)) ? callee(call) : NULL;
}

/* The word that the function at `at` tests; it is known to begin with a push. */
static size_t *tested_word(const unsigned char *at) {
    at += 1 + IS(at + 1, "\x48\x89\xe5", 0);
    at += IS(at, "\x66", 0);
    if (!IS(at, "\x48\x8d\x3d", 4)) return NULL; /* lea tls_index(%rip), %rdi */
    at += 7;
    const void *index = at + displacement_before(at);
    const unsigned char *call = at + (IS(at, "\x66\x66\x48", 0) ?: IS(at, "\x66\x48", 0));
    if (!call_length(call)) return NULL;
    at = call + call_length(call);
    int32_t offset = 0;
    if (IS(at, "\x48\x8d\x80", 4)) offset = displacement_before(at += 7);
    if (IS(at, "\x48\x83\xb8", 4)) offset += displacement_before(at += 7); /* cmpq $0, offset(%rax) */
    else if (IS(at, "\x48\x83\x38", 0)) at += 3;
    else return NULL;
    if (!IS(at, "\x00\x0f\x94\xc0", 0)) return NULL; /* sete %al */
    at += 4 + IS(at + 4, "\x24\x01", 0);
    if (!IS(at, "\x5d\xc3", 0) && !IS(at, "\x59\xc3", 0)) return NULL;
    return (size_t *)(((char *(*)(const void *))callee(call))(index) + offset);
}

size_t *next_tested_thread_local(const unsigned char **code, const unsigned char *end) {
    for (const unsigned char *test; (test = memmem(*code, end - *code, "\x00\x0f\x94\xc0", 4));) {
        const unsigned char *at = test - *code > LONGEST_TEST ? test - LONGEST_TEST : *code;
        *code = test + 4;
        for (; end - test >= 6 && at < test; at++) {
            size_t *word = *at == 0x55 || *at == 0x50 ? tested_word(at) : NULL;
            if (word) return word;
        }
    }
    return NULL;
}
