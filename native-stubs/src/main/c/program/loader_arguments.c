/*
 * Has the loader pass a program's arguments to the initializers of shared libraries, where Go's and Rust's runtimes take
 * them from. glibc keeps the process's for dlopen in two variables that it does not export: in libc, or before 2.34 in
 * libdl. They lie side by side, and are found by their values.
 */
#include "program.h"
#include <link.h>
#include <string.h>

static int is_part_of_glibc(const char *path) {
    const char *name = strrchr(path, '/');
    return name && (strcmp(name, "/libc.so.6") == 0 || strcmp(name, "/libdl.so.2") == 0);
}

/* The count is in the word before the vector, or in the one after it. */
static void replace_in(char ***start, char ***end, const struct arguments *old, const struct arguments *new) {
    for (char ***word = start + 1; word + 1 < end; word++) {
        if (*word != old->vector) continue;
        int *neighbours[] = {(int *)(word + 1), (int *)word - 1, (int *)word - 2};
        for (size_t i = 0; i < sizeof neighbours / sizeof *neighbours; i++) {
            if (*neighbours[i] != old->count) continue;
            *neighbours[i] = new->count;
            *word = new->vector;
            break;
        }
    }
}

/* Both start as zeros, so they lie past a segment's bytes in the file. */
static int visit(struct dl_phdr_info *library, __attribute__((unused)) size_t size, void *both) {
    const struct arguments *old = both, *new = old + 1;
    for (int i = 0; is_part_of_glibc(library->dlpi_name) && i < library->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &library->dlpi_phdr[i];
        uintptr_t start = library->dlpi_addr + segment->p_vaddr, word = sizeof(void *);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            replace_in((char ***)((start + segment->p_filesz - word) & -word), (char ***)(start + segment->p_memsz + word - 1), old, new);
    }
    return 0;
}

void give_loader_arguments(struct arguments old, struct arguments new) { dl_iterate_phdr(visit, (struct arguments[]){old, new}); }
