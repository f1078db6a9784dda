/* Zones of malloc. All share one heap, so none can be destroyed, and malloc_destroy_zone is not adapted. */
#include "darwin.h"
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define ZONE __attribute__((unused)) struct zone *zone

void *darwin_realloc(void *, size_t);

/* The first version of malloc_zone_t, through which programs also call. */
struct zone {
    void *reserved[2];
    size_t (*size)(struct zone *, void *);
    void *(*malloc)(struct zone *, size_t);
    void *(*calloc)(struct zone *, size_t, size_t);
    void *(*valloc)(struct zone *, size_t);
    void (*free)(struct zone *, void *);
    void *(*realloc)(struct zone *, void *, size_t);
    void (*destroy)(struct zone *);
    char *name;
    void *batch_malloc, *batch_free, *introspection;
    unsigned version;
};

static size_t size_in(ZONE, void *block) { return malloc_usable_size(block); }
void *darwin_malloc_zone_malloc(ZONE, size_t size) { return malloc(size); }
void *darwin_malloc_zone_calloc(ZONE, size_t count, size_t size) { return calloc(count, size); }
void *darwin_malloc_zone_valloc(ZONE, size_t size) { return valloc(size); }
void *darwin_malloc_zone_memalign(ZONE, size_t alignment, size_t size) { return memalign(alignment, size); }
void darwin_malloc_zone_free(ZONE, void *block) { free(block); }
void *darwin_malloc_zone_realloc(ZONE, void *block, size_t size) { return darwin_realloc(block, size); }

static struct zone usual = {.size = size_in,
                            .malloc = darwin_malloc_zone_malloc,
                            .calloc = darwin_malloc_zone_calloc,
                            .valloc = darwin_malloc_zone_valloc,
                            .free = darwin_malloc_zone_free,
                            .realloc = darwin_malloc_zone_realloc};

struct zone *darwin_malloc_default_zone(void) { return &usual; }

struct zone *darwin_malloc_create_zone(void) {
    struct zone *zone = malloc(sizeof *zone);
    if (zone) *zone = usual, zone->name = NULL;
    return zone;
}

const char *darwin_malloc_get_zone_name(struct zone *zone) { return zone->name; }

void darwin_malloc_set_zone_name(struct zone *zone, const char *name) {
    char *before = zone->name;
    zone->name = name ? strdup(name) : NULL;
    free(before);
}
