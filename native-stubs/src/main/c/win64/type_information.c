/* MSVC's run-time type information. Its records refer to each other by their distance from the image's base. */
#include "win64.h"
#include <string.h>

enum { NOT_VISIBLE = 1, AMBIGUOUS = 2, HAS_HIERARCHY = 64 };

struct type {
    const void *vftable, *unused;
    char name[];
};

/* In the word before a vftable. */
struct locator {
    uint32_t signature, offset, displacement_offset, type, hierarchy, self;
};

/* The class itself, then all its bases, each followed by its own. */
struct hierarchy {
    uint32_t signature, attributes, count, bases;
};

struct base {
    uint32_t type, contained;
    int32_t offset, vbptr_offset, vbtable_offset;
    uint32_t attributes, hierarchy;
};

struct object {
    char *start;
    const char *image;
    const struct type *type;
    const struct hierarchy *hierarchy;
};

const void *const type_vftable[1] __asm__("win64.$$_7type_info..6B.") = {NULL};

static struct object whole(char *part) {
    const struct locator *locator = (*(const struct locator *const **)part)[-1];
    const char *image = (const char *)locator - locator->self;
    int32_t displacement = locator->displacement_offset ? *(int32_t *)(part - locator->displacement_offset) : 0;
    return (struct object){part - locator->offset - displacement, image, (const void *)(image + locator->type),
                           (const void *)(image + locator->hierarchy)};
}

static const struct base *base_at(const struct object *object, const struct hierarchy *of, uint32_t index) {
    return (const void *)(object->image + ((const uint32_t *)(object->image + of->bases))[index]);
}

static bool has_type(const struct object *object, const struct base *base, const struct type *type) {
    return strcmp(((const struct type *)(object->image + base->type))->name, type->name) == 0;
}

static char *address_of(const struct object *object, const struct base *base) {
    if (base->vbptr_offset < 0) return object->start + base->offset;
    char *vbptr = object->start + base->vbptr_offset;
    return vbptr + *(const int32_t *)(*(const char **)vbptr + base->vbtable_offset) + base->offset;
}

/* Whether the source is a public base of the subobject at this index. */
static bool lies_within(const struct object *object, uint32_t index, const struct type *from, const char *source) {
    const struct base *outer = base_at(object, object->hierarchy, index);
    const struct hierarchy *own = outer->attributes & HAS_HIERARCHY ? (const void *)(object->image + outer->hierarchy) : NULL;
    for (uint32_t i = 0; i <= outer->contained; i++) {
        const struct base *inner = base_at(object, object->hierarchy, index + i);
        if (has_type(object, inner, from) && address_of(object, inner) == source &&
            !((own ? base_at(object, own, i) : inner)->attributes & NOT_VISIBLE))
            return true;
    }
    return false;
}

/* The pointer is to the source's vfptr, which lies this far into the source. */
ADAPT(void *, __RTDynamicCast, char *part, int32_t delta, const struct type *from, const struct type *to, int is_reference) {
    if (!part) return NULL;
    struct object object = whole(part);
    char *down = NULL, *across = NULL;
    bool several_down = false, several_across = false;
    for (uint32_t i = 0; i < object.hierarchy->count; i++) {
        const struct base *base = base_at(&object, object.hierarchy, i);
        char *address = has_type(&object, base, to) ? address_of(&object, base) : NULL;
        if (address && lies_within(&object, i, from, part - delta)) several_down |= down && down != address, down = address;
        if (address && !(base->attributes & NOT_VISIBLE)) several_across |= base->attributes & AMBIGUOUS, across = address;
    }
    if (down && !several_down) return down;
    if (across && !several_across && lies_within(&object, 0, from, part - delta)) return across;
    if (is_reference) cannot_throw("std::bad_cast", "a dynamic_cast failed");
    return NULL;
}

ADAPT(void *, __RTCastToVoid, char *part) { return part ? whole(part).start : NULL; }

ADAPT(const struct type *, __RTtypeid, char *part) {
    if (!part) cannot_throw("std::bad_typeid", "typeid of a null pointer");
    return whole(part).type;
}

/* These are given the address of a type's second field. */
ADAPT(int, __std_type_info_compare, const char *a, const char *b) {
    return strcmp(a + sizeof(void *) + 1, b + sizeof(void *) + 1);
}
