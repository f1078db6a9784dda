/*
 * Ends a Rust panic as catch_unwind does: the thread's count of panics goes down, and the payload is dropped. Rust has no
 * interface for this, and its exception_cleanup aborts. The layouts are those of the standard library since 1.63.
 */
#include "guard_caught.h"
#include "idioms.h"
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* "MOZ\0RUST". Newer versions store the letters in that order, and older ones as a number, as C++ does. */
#define OLD_CLASS 0x4d4f5a0052555354
#define NEW_CLASS __builtin_bswap64(OLD_CLASS)

/* A thread has several panics only while a destructor that one has run makes a call that panics. */
enum { MOST_PANICS = 8, LONGEST_MESSAGE = 16 << 20 };

/* A Box<dyn Any>. */
struct payload {
    uintptr_t *value;
    const struct vtable {
        void (*drop)(void *);
        size_t size, alignment;
    } *vtable;
};

bool is_rust(const struct _Unwind_Exception *exception) {
    return exception->exception_class == OLD_CLASS || exception->exception_class == NEW_CLASS;
}

static bool is_static(const void *address) { return dladdr(address, &(Dl_info){0}) != 0; }

static const struct payload *payload_of(const struct _Unwind_Exception *exception) {
    void *const *word = (void *const *)(exception + 1);
    if (!*word) word += 4; /* Older versions have six private words on x86-64. */
    /* Since 1.67 the address of a constant comes first. Before that the payload did, and its vtable was the constant. */
    bool has_canary = exception->exception_class == NEW_CLASS || !is_static(word[1]);
    return (const struct payload *)(word + has_canary);
}

/* Through a pipe, so that the kernel finds an address that is none. */
static bool copy_if_readable(char *to, const char *from, size_t size) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) return false;
    for (ssize_t step; size && (step = write(ends[1], from, size < PIPE_BUF ? size : PIPE_BUF)) > 0;) {
        if (read(ends[0], to, step) != step) break;
        to += step, from += step, size -= step;
    }
    close(ends[0]);
    close(ends[1]);
    return size == 0;
}

static bool is_utf8(const unsigned char *text, size_t length) {
    int due = 0;
    for (size_t i = 0; i < length; i++) {
        int ones = __builtin_clz(~((unsigned)text[i] << 24));
        if (!text[i] || ones > 4 || (ones == 1) != (due > 0)) return false;
        due = ones == 1 ? due - 1 : ones ? ones - 1 : 0;
    }
    return due == 0;
}

static char *copy_text(uintptr_t address, size_t length) {
    char *text = length <= LONGEST_MESSAGE ? calloc(length + 1, 1) : NULL;
    if (text && copy_if_readable(text, (const char *)address, length) && is_utf8((void *)text, length)) return text;
    free(text);
    return NULL;
}

/* A type's identity differs with each compiler, so a payload is a string if it has the shape of one, and leads to text. */
static char *message_of(const struct payload *payload) {
    const uintptr_t *word = payload->value;
    if (payload->vtable->alignment != sizeof *word) return NULL;
    if (payload->vtable->size == 2 * sizeof *word) return copy_text(word[0], word[1]); /* &str */
    if (payload->vtable->size != 3 * sizeof *word || !payload->vtable->drop) return NULL;
    /* A String. Its fields have come in several orders; the address is the greatest, and the length the least. */
    uintptr_t least = word[0], greatest = word[0];
    for (int i = 1; i < 3; i++) {
        if (word[i] < least) least = word[i];
        if (word[i] > greatest) greatest = word[i];
    }
    return copy_text(greatest, least);
}

/* Null unless there is exactly one word that it can be. */
static size_t *count_of_panics(const struct thrower *thrower) {
    size_t *count = NULL;
    const unsigned char *code = thrower->code;
    for (size_t *word; code && (word = next_tested_thread_local(&code, thrower->code_end));) {
        if (*word == 0 || *word > MOST_PANICS) continue;
        if (count && count != word) return NULL;
        count = word;
    }
    return count;
}

void end_rust(struct thrown *thrown, const struct thrower *thrower) {
    struct _Unwind_Exception *exception = thrown->exception;
    const struct payload *payload = payload_of(exception);
    thrown->type = strdup("Rust panic");
    thrown->what = message_of(payload);

    /* The count for all threads stays: it only says whether a thread's own is worth reading. */
    size_t *count = count_of_panics(thrower);
    if (count) --*count;

    /* Only the library's own code knows its allocator. */
    void (*drop)(void *) = find_panic_drop((const void *)exception->exception_cleanup);
    if (drop) {
        /* It takes either the box or the address of the box, and this is both. */
        exception->exception_class = (uintptr_t)exception;
        drop(exception);
    } else if (payload->vtable->drop) {
        payload->vtable->drop(payload->value);
    }
}
