/*
 * The two names by which gdb finds a JIT, and the list of objects that it reads. gdb looks for them in the symbol
 * tables of the process's files, so this is a shared library rather than an object that Tenon links.
 */
#include <stddef.h>
#include <stdint.h>

enum action { NO_ACTION, REGISTER, UNREGISTER };

struct entry {
    struct entry *next, *previous;
    const char *object;
    uint64_t size;
};

struct {
    uint32_t version, action;
    struct entry *relevant, *first;
} __jit_debug_descriptor = {.version = 1};

/* gdb has a breakpoint here, and reads the descriptor when it is hit. */
__attribute__((noinline)) void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}

static void announce(enum action action, struct entry *entry) {
    __jit_debug_descriptor.action = action;
    __jit_debug_descriptor.relevant = entry;
    __jit_debug_register_code();
    __jit_debug_descriptor.action = NO_ACTION;
}

/* The callers take turns. gdb may attach at any moment, and then follows the list forwards. */
void tenon_gdb_register(struct entry *entry, const char *object, uint64_t size) {
    *entry = (struct entry){__jit_debug_descriptor.first, NULL, object, size};
    if (entry->next) entry->next->previous = entry;
    __atomic_store_n(&__jit_debug_descriptor.first, entry, __ATOMIC_RELEASE);
    announce(REGISTER, entry);
}

void tenon_gdb_unregister(struct entry *entry) {
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next) entry->next->previous = entry->previous;
    announce(UNREGISTER, entry);
}
