/* What the start files are to a native link. */
#include "process/process.h"
#include <elf.h>

int __cxa_atexit(void *, void *, void *);
int __cxa_at_quick_exit(void *, void *);
int __register_atfork(void *, void *, void *, void *);
void _start(void);

#pragma GCC visibility push(hidden)

struct unit {
    uintptr_t code, size;
    size_t name; /* among the names; 0 for Tenon's own */
};

/* ExecutableWriter.java fills it in. The last two fields bring in the rest of this code. */
struct program {
    void *main;
    void (**constructors)(int, char **, char **);
    size_t constructor_count;
    const Elf64_Sym *symbols;
    size_t symbol_count;
    const char *names;
    const struct unit *units;
    size_t unit_count;
    void (*entry)(void), (*prepare)(void);
} __tenon_program = {.entry = _start, .prepare = __tenon_prepare_process};

void *__dso_handle = &__dso_handle;

/* Before glibc 2.34, the C library leaves this to the executable. */
void __tenon_construct(int count, char **arguments, char **environment) {
    for (size_t i = 0; i < __tenon_program.constructor_count; i++) __tenon_program.constructors[i](count, arguments, environment);
}

int atexit(void (*function)(void)) { return __cxa_atexit(function, NULL, __dso_handle); }

int at_quick_exit(void (*function)(void)) { return __cxa_at_quick_exit(function, __dso_handle); }

int pthread_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    return __register_atfork(before, in_parent, in_child, __dso_handle);
}

__typeof__(pthread_atfork) __pthread_atfork __attribute__((alias("pthread_atfork")));

/* Assembly may give a function no size. Of two names for one place, the later is the global one. */
int __tenon_find_in_program(uintptr_t address, struct place *place) {
    const struct program *program = &__tenon_program;
    const struct unit *unit = program->units;
    while (unit < program->units + program->unit_count && address - unit->code >= unit->size) unit++;
    int is_in_unit = unit < program->units + program->unit_count;
    const Elf64_Sym *best = NULL;
    for (const Elf64_Sym *symbol = program->symbols; symbol < program->symbols + program->symbol_count; symbol++) {
        int covers = symbol->st_size ? address - symbol->st_value < symbol->st_size
                                     : is_in_unit && symbol->st_value >= unit->code && symbol->st_value <= address;
        int is_code = ELF64_ST_TYPE(symbol->st_info) == STT_FUNC || ELF64_ST_TYPE(symbol->st_info) == STT_NOTYPE;
        if (covers && is_code && symbol->st_shndx != SHN_UNDEF && (!best || symbol->st_value >= best->st_value)) best = symbol;
    }
    if (best) *place = (struct place){.function = program->names + best->st_name, .input = "the program", .function_start = best->st_value};
    if (is_in_unit) place->input = program->names + unit->name, place->input_start = unit->code, place->is_tenons = !unit->name;
    return best || is_in_unit;
}
