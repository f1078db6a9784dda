/* The arguments of openat and its kin. */
#ifndef TENON_DARWIN_AT_H
#define TENON_DARWIN_AT_H

#include "darwin.h"
#include <fcntl.h>

static inline int host_folder(int folder) {
    enum { DARWIN_AT_FDCWD = -2 };
    return folder == DARWIN_AT_FDCWD ? AT_FDCWD : folder;
}

static inline int host_at_flags(int flags) {
    static const struct flag known[] = {
        {0x10, AT_EACCESS}, {0x20, AT_SYMLINK_NOFOLLOW}, {0x40, AT_SYMLINK_FOLLOW}, {0x80, AT_REMOVEDIR}};
    return flags_from_darwin(flags, known, COUNT(known));
}

/* Evaluates a call that names Linux's form of `flags` as `host`. */
#define WITH_FLAGS(call)                                                                                               \
    ({                                                                                                                 \
        int host = host_at_flags(flags);                                                                               \
        host < 0 ? -1 : (call);                                                                                        \
    })

#endif
