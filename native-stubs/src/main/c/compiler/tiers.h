/*
 * A tiered module is compiled twice from the same IR. The quick version is the module for good: it has the variables, the
 * constants, the constructors, and the address of every function. The optimized version is only code, and refers to all
 * of that by name. So nothing that the program can see differs between them, and they may run side by side.
 *
 * Each function that can be reached from outside the module's code begins with a door: a jump through its slot, once that
 * is filled. These names have the request's prefix, and are hidden. The class dev.tenon.core.lto.TieredUnit knows them too.
 *
 *   state    The quick version's words: the work that is left until it is hot, the number of slots, and the slots.
 *   entries  The optimized version's words: the number of slots, and what each is to hold.
 *   0.x, 1.y The quick version's local variables and functions.
 */
#ifndef TENON_TIERS_H
#define TENON_TIERS_H

#include "compiler.h"

enum { FIRST_SLOT = 2 };

struct tiers {
    /* The local variables, and the local functions whose address is taken, by their numbers. */
    struct list shared;
    /* The functions that have doors, by their slots. */
    struct list doors;
};

/* tiers.c */
bool plan_tiers(struct job *, Module, struct tiers *);
bool is_callee(Use);
bool is_address_taken(Value);
const char *shared_name(struct job *, const struct tiers *, size_t number);
Value add_hidden_variable(struct job *, Module, const char *name, Value initializer);

/* quick_tier.c */
void share_locals(struct job *, Module, const struct tiers *);
void instrument(struct job *, Module, const struct tiers *);

/* signatures.c */
bool list_signatures(struct job *, Module, struct text *listing);

/* optimized_tier.c */
void reduce_to_code(struct job *, Module, Machine, const struct tiers *);

#endif
