/*
 * The initializer of a group of shared libraries, which gives those from memory their names before any constructor
 * runs. An upcall could do it, but a JVM's first one costs a third as much as all the rest of a first load.
 */

/* The public start of glibc's record of a library. */
struct link_map {
    unsigned long bias;
    volatile char *name; /* Other threads may be reading it. */
    void *dynamic;
    struct link_map *next;
};

/* Renamer.java puts this behind the code: pairs of a path and a name that is no longer, and then an empty path. */
extern const struct {
    struct link_map *first;
    volatile char text[];
} after_code __attribute__((visibility("hidden")));

/* The pointers are volatile so that no loop becomes a call of the C library. */
static const volatile char *after(const volatile char *text) {
    while (*text++) {}
    return text;
}

static int is_same(const volatile char *one, const volatile char *other) {
    for (; *one == *other; one++, other++)
        if (!*one) return 1;
    return 0;
}

/* The loader holds its lock, so its list does not change. */
__attribute__((section(".first"))) void rename_libraries(void) {
    for (struct link_map *map = after_code.first; map; map = map->next)
        for (const volatile char *path = after_code.text; *path; path = after(after(path)))
            if (is_same(map->name, path)) {
                const volatile char *from = after(path);
                for (volatile char *to = map->name; (*to++ = *from++);) {}
                break;
            }
}
