/* Finds the runtime that threw an exception, by the cleanup function that it left in the header, and has that end it. */
#include "guard_caught.h"
#include "idioms.h"
#include <link.h>
#include <stdint.h>
#include <string.h>

/* How far behind a C++ runtime's cleanup function its __cxa_throw, from the same source file, may lie. */
enum { THROW_DISTANCE = 768 };

static const unsigned char *cleanup_of(struct _Unwind_Exception *exception) {
    return (const void *)(is_cxx(exception) ? primary_of(exception) : exception)->exception_cleanup;
}

/* Not by dlsym: that waits for any thread that is loading a library, whose constructor may be waiting for this one. */
static void *exported(uintptr_t base, const Elf64_Dyn *dynamic, const char *name) {
    const uint32_t *table = NULL;
    const Elf64_Sym *symbols = NULL;
    const char *names = NULL;
    for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++) {
        const void *address = (void *)(dynamic->d_un.d_ptr + (dynamic->d_un.d_ptr < base ? base : 0));
        if (dynamic->d_tag == DT_GNU_HASH) table = address;
        if (dynamic->d_tag == DT_SYMTAB) symbols = address;
        if (dynamic->d_tag == DT_STRTAB) names = address;
    }
    if (!table || !table[0]) return NULL;
    uint32_t hash = 5381, bucket_count = table[0], first = table[1];
    for (const char *c = name; *c; c++) hash = hash * 33 + *c;
    const uint32_t *buckets = table + 4 + 2 * table[2], *chains = buckets + bucket_count;
    for (uint32_t i = buckets[hash % bucket_count]; i; i = chains[i - first] & 1 ? 0 : i + 1)
        if (symbols[i].st_shndx != SHN_UNDEF && strcmp(names + symbols[i].st_name, name) == 0)
            return (void *)(base + symbols[i].st_value);
    return NULL;
}

/* The thrower's code is at first the address that is sought. */
static int visit(struct dl_phdr_info *library, size_t size, void *argument) {
    (void)size;
    struct thrower *thrower = argument;
    const Elf64_Dyn *dynamic = NULL;
    const unsigned char *sought = thrower->code;
    for (const Elf64_Phdr *segment = library->dlpi_phdr; segment < library->dlpi_phdr + library->dlpi_phnum; segment++) {
        const unsigned char *start = (void *)(library->dlpi_addr + segment->p_vaddr), *end = start + segment->p_filesz;
        if (segment->p_type == PT_DYNAMIC) dynamic = (const void *)start;
        /* A slab's code is not from its file, so this passes over linked objects. */
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X && sought >= start && sought < end)
            thrower->code = start, thrower->code_end = end;
    }
    if (thrower->code_end) thrower->get_globals = exported(library->dlpi_addr, dynamic, "__cxa_get_globals");
    return thrower->code_end != NULL;
}

/* Fills the thrower in if that is a shared library. Otherwise returns an address for the caller to seek in linked objects. */
const void *__tenon_guard_find_thrower(struct _Unwind_Exception *exception, struct thrower *thrower) {
    if (!is_cxx(exception) && !is_rust(exception)) return NULL;
    struct thrower found = {.code = cleanup_of(exception)};
    if (!dl_iterate_phdr(visit, &found)) return found.code;
    *thrower = found;
    return NULL;
}

/* All that is known of another language's exception is its class, eight letters for a vendor and a language. */
static void end_foreign(struct thrown *thrown) {
    struct _Unwind_Exception *exception = thrown->exception;
    char letters[9] = "", *next = letters;
    for (int shift = 56; shift >= 0; shift -= 8) {
        char letter = exception->exception_class >> shift;
        if (letter >= ' ' && letter <= '~') *next++ = letter;
    }
    thrown->type = strdup("foreign exception");
    thrown->what = strdup(letters);
    if (exception->exception_cleanup) exception->exception_cleanup(_URC_FOREIGN_EXCEPTION_CAUGHT, exception);
}

/* Fills in the strings, and destroys the exception. That runs its destructor, which may throw in its turn. */
void __tenon_guard_end(struct thrown *thrown, struct thrower *thrower) {
    if (is_rust(thrown->exception)) return end_rust(thrown, thrower);
    if (!is_cxx(thrown->exception)) return end_foreign(thrown);
    const unsigned char *cleanup = cleanup_of(thrown->exception), *end = thrower->code_end;
    if (!thrower->get_globals && cleanup >= thrower->code && cleanup < end)
        thrower->get_globals = find_get_globals(cleanup, end - cleanup > THROW_DISTANCE ? cleanup + THROW_DISTANCE : end);
    end_cxx(thrown, thrower);
}
