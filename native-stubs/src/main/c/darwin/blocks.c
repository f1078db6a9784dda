/* The runtime of blocks, after clang's "Block Implementation Specification". */
#include "darwin.h"
#include <stdlib.h>
#include <string.h>

enum { ONE_REFERENCE = 2, REFERENCES = 0xfffe, ON_HEAP = 1 << 24, HAS_HELPERS = 1 << 25, GLOBAL = 1 << 28 };
enum { FIELD_IS_OBJECT = 3, FIELD_IS_BLOCK = 7, FIELD_IS_VARIABLE = 8, FIELD_IS_WEAK = 16, FIELD_KIND = 0x9f };

struct block {
    void *isa;
    int flags, reserved;
    void *invoke;
    const struct {
        size_t reserved, size;
        void (*copy)(void *target, const void *source), (*dispose)(const void *);
    } *descriptor;
};

/* A __block variable, which moves to the heap with the first block that does. */
struct variable {
    void *isa;
    struct variable *forwarding;
    int flags;
    unsigned size;
    void (*keep)(void *target, void *source), (*destroy)(void *);
};

/* How an Objective-C runtime has captured objects retained. */
struct callbacks {
    size_t size;
    void (*retain)(const void *), (*release)(const void *), (*destruct)(const void *);
};

void *darwin__NSConcreteStackBlock[32], *darwin__NSConcreteGlobalBlock[32], *darwin__NSConcreteMallocBlock[32];
static struct callbacks objects;

void darwin__Block_use_RR2(const struct callbacks *chosen) { objects = *chosen; }

/* Returns the new count. One that has reached its limit stays there. */
static int count(int *flags, int change) {
    int old = __atomic_load_n(flags, __ATOMIC_RELAXED);
    while ((old & REFERENCES) != REFERENCES)
        if (__atomic_compare_exchange_n(flags, &old, old + change, 1, __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
            return (old + change) & REFERENCES;
    return REFERENCES;
}

struct block *darwin__Block_copy(struct block *block) {
    if (block && block->flags & ON_HEAP) count(&block->flags, ONE_REFERENCE);
    if (!block || block->flags & (ON_HEAP | GLOBAL)) return block;
    struct block *copy = malloc(block->descriptor->size);
    if (!copy) return NULL;
    memcpy(copy, block, block->descriptor->size);
    copy->flags = (block->flags & ~0xffff) | ON_HEAP | ONE_REFERENCE;
    if (block->flags & HAS_HELPERS) block->descriptor->copy(copy, block);
    copy->isa = darwin__NSConcreteMallocBlock;
    return copy;
}

void darwin__Block_release(struct block *block) {
    if (!block || !(block->flags & ON_HEAP) || count(&block->flags, -ONE_REFERENCE) > 0) return;
    if (block->flags & HAS_HELPERS) block->descriptor->dispose(block);
    if (objects.destruct) objects.destruct(block);
    free(block);
}

static struct variable *keep(struct variable *variable) {
    if (variable->forwarding->flags & ON_HEAP) {
        count(&variable->forwarding->flags, ONE_REFERENCE);
        return variable->forwarding;
    }
    struct variable *copy = malloc(variable->size);
    if (!copy) abort();
    memcpy(copy, variable, variable->size);
    copy->flags |= ON_HEAP | 2 * ONE_REFERENCE; /* the stack's frame holds one too */
    copy->forwarding = variable->forwarding = copy;
    if (variable->flags & HAS_HELPERS) variable->keep(copy, variable);
    return copy;
}

static void let_go(struct variable *variable) {
    if (!(variable->flags & ON_HEAP) || count(&variable->flags, -ONE_REFERENCE) > 0) return;
    if (variable->flags & HAS_HELPERS) variable->destroy(variable);
    free(variable);
}

void darwin__Block_object_assign(void **field, void *value, int flags) {
    int kind = flags & FIELD_KIND;
    if (kind == FIELD_IS_OBJECT && objects.retain) objects.retain(value);
    if (kind == FIELD_IS_BLOCK) value = darwin__Block_copy(value);
    *field = (kind & ~FIELD_IS_WEAK) == FIELD_IS_VARIABLE ? keep(value) : value;
}

void darwin__Block_object_dispose(void *value, int flags) {
    int kind = flags & FIELD_KIND;
    if (kind == FIELD_IS_OBJECT && objects.release) objects.release(value);
    if (kind == FIELD_IS_BLOCK) darwin__Block_release(value);
    if ((kind & ~FIELD_IS_WEAK) == FIELD_IS_VARIABLE) let_go(((struct variable *)value)->forwarding);
}
