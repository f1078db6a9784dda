/* The functions that call a comparison back. */
#include "win64.h"
#include <stdlib.h>

typedef WIN64 int (*comparison)(const void *, const void *);

struct comparison_with_context {
    WIN64 int (*compare)(void *, const void *, const void *);
    void *context;
};

static int call_plain(const void *a, const void *b, void *compare) { return ((comparison)compare)(a, b); }

static int call_with_context(const void *a, const void *b, void *both) {
    const struct comparison_with_context *it = both;
    return it->compare(it->context, a, b);
}

ADAPT(void, qsort, void *items, size_t count, size_t size, void *compare) {
    qsort_r(items, count, size, call_plain, compare);
}

ADAPT(void, qsort_s, void *items, size_t count, size_t size, void *compare, void *context) {
    qsort_r(items, count, size, call_with_context, &(struct comparison_with_context){compare, context});
}

ADAPT(const void *, bsearch, const void *key, const char *items, size_t count, size_t size, comparison compare) {
    while (count > 0) {
        size_t before = (count - 1) / 2;
        int order = compare(key, items + before * size);
        if (order == 0) return items + before * size;
        items += order > 0 ? (before + 1) * size : 0;
        count = order > 0 ? count - before - 1 : before;
    }
    return NULL;
}
