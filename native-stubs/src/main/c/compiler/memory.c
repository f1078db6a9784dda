/* A job's memory, which is freed all at once, so that a failure may leave from anywhere. */
#include "compiler.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNK_SIZE = 8 << 10, ALIGNMENT = 8, FIRST_ROOM = 16 };

struct chunk {
    struct chunk *next;
    size_t used, size;
    char bytes[];
};

/* Zeros. Running out ends the process, as it does within LLVM. */
void *allocate(struct job *job, size_t count, size_t size) {
    size = (count * size + ALIGNMENT - 1) & -ALIGNMENT;
    struct chunk *chunk = job->memory;
    if (!chunk || chunk->size - chunk->used < size) {
        size_t room = size > CHUNK_SIZE ? size : CHUNK_SIZE;
        if (!(chunk = calloc(1, sizeof *chunk + room))) {
            fputs("out of memory\n", stderr);
            abort();
        }
        chunk->next = job->memory, chunk->size = room;
        job->memory = chunk;
    }
    chunk->used += size;
    return chunk->bytes + chunk->used - size;
}

void free_memory(struct job *job) {
    for (struct chunk *chunk; (chunk = job->memory); free(chunk)) job->memory = chunk->next;
}

/* A zero byte follows the result. */
struct text joined(struct job *job, struct text first, struct text second) {
    char *both = allocate(job, first.size + second.size + 1, 1);
    if (first.size) memcpy(both, first.bytes, first.size);
    if (second.size) memcpy(both + first.size, second.bytes, second.size);
    return (struct text){both, first.size + second.size};
}

const char *string_of(struct job *job, struct text text) { return joined(job, text, text_of("")).bytes; }

const char *format(struct job *job, const char *pattern, ...) {
    va_list arguments;
    va_start(arguments, pattern);
    size_t size = (size_t)vsnprintf(NULL, 0, pattern, arguments) + 1;
    va_end(arguments);
    char *result = allocate(job, size + 1, 1);
    va_start(arguments, pattern);
    vsnprintf(result, size, pattern, arguments);
    va_end(arguments);
    return result;
}

void append(struct job *job, struct list *list, Value value) {
    if (list->count == list->room) {
        Value *old = list->at;
        list->room = list->room ? 2 * list->room : FIRST_ROOM;
        list->at = allocate(job, list->room, sizeof *old);
        if (old) memcpy(list->at, old, list->count * sizeof *old);
    }
    list->at[list->count++] = value;
}

/* The key's entry, or the empty one that it would get. */
static struct entry *place_of(const struct map *map, struct text key) {
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    for (size_t i = 0; i < key.size; i++) hash = (hash ^ (uint8_t)key.bytes[i]) * 0x100000001b3;
    for (hash ^= hash >> 32;; hash++) {
        struct entry *entry = &map->entries[hash & (map->room - 1)];
        if (!entry->key.bytes) return entry;
        if (entry->key.size == key.size && (!key.size || !memcmp(entry->key.bytes, key.bytes, key.size))) return entry;
    }
}

size_t *lookup(const struct map *map, struct text key) {
    struct entry *entry = map->count ? place_of(map, key) : NULL;
    return entry && entry->key.bytes ? &entry->value : NULL;
}

/* Says whether the key is new, and leaves its value as it is if not. The key is copied. */
bool insert(struct job *job, struct map *map, struct text key, size_t value) {
    if (2 * map->count >= map->room) {
        struct map old = *map;
        map->room = old.room ? 2 * old.room : FIRST_ROOM;
        map->entries = allocate(job, map->room, sizeof *map->entries);
        for (size_t i = 0; i < old.room; i++)
            if (old.entries[i].key.bytes) *place_of(map, old.entries[i].key) = old.entries[i];
    }
    struct entry *entry = place_of(map, key);
    if (entry->key.bytes) return false;
    *entry = (struct entry){{string_of(job, key), key.size}, value};
    map->count++;
    return true;
}
