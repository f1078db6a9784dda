/* The constructors that libc++ has out of line, and libstdc++ inline. Each only points its object at a virtual table.
 */
#include "darwin.h"

enum { FIRST_FUNCTION = 2 };

#define CONSTRUCTOR(class)                                                                                             \
    extern void *_ZTV##class[];                                                                                        \
    void darwin__ZN##class##C1Ev(void ***object) { *object = &_ZTV##class[FIRST_FUNCTION]; }                           \
    void darwin__ZN##class##C2Ev(void ***object) { darwin__ZN##class##C1Ev(object); }

CONSTRUCTOR(St9bad_alloc)
CONSTRUCTOR(St20bad_array_new_length)
CONSTRUCTOR(St8bad_cast)
CONSTRUCTOR(St10bad_typeid)
