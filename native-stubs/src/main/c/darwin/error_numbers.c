/* The systems agree on the numbers up to 34, but for 11. */
#include "darwin.h"

#define DARWIN_EIO 5
#define DARWIN_EOPNOTSUPP 102

/* By Darwin's number. Those that only Darwin has are 0. */
static const unsigned char host_errors[] = {
    [11] = EDEADLK, [35] = EAGAIN, EINPROGRESS, EALREADY, ENOTSOCK, EDESTADDRREQ,
    [40] = EMSGSIZE, EPROTOTYPE, ENOPROTOOPT, EPROTONOSUPPORT, ESOCKTNOSUPPORT,
    [45] = ENOTSUP, EPFNOSUPPORT, EAFNOSUPPORT, EADDRINUSE, EADDRNOTAVAIL,
    [50] = ENETDOWN, ENETUNREACH, ENETRESET, ECONNABORTED, ECONNRESET,
    [55] = ENOBUFS, EISCONN, ENOTCONN, ESHUTDOWN, ETOOMANYREFS,
    [60] = ETIMEDOUT, ECONNREFUSED, ELOOP, ENAMETOOLONG, EHOSTDOWN,
    [65] = EHOSTUNREACH, ENOTEMPTY, [68] = EUSERS, EDQUOT, ESTALE, EREMOTE,
    [77] = ENOLCK, ENOSYS, [84] = EOVERFLOW, [89] = ECANCELED, EIDRM, ENOMSG, EILSEQ,
    [94] = EBADMSG, EMULTIHOP, ENODATA, ENOLINK, ENOSR, ENOSTR, EPROTO, ETIME,
    [DARWIN_EOPNOTSUPP] = EOPNOTSUPP, [104] = ENOTRECOVERABLE, EOWNERDEAD,
};

static int is_shared(int error) { return error <= ERANGE && error != EAGAIN; }

int error_to_darwin(int error) {
    if (is_shared(error)) return error;
    for (size_t darwin = 0; darwin < COUNT(host_errors); darwin++)
        if (host_errors[darwin] == error) return darwin;
    return DARWIN_EIO;
}

/* Returns -1 for a number that Linux has no counterpart of. */
int error_from_darwin(int error) {
    if (is_shared(error)) return error;
    return (size_t)error < COUNT(host_errors) && host_errors[error] ? host_errors[error] : -1;
}
