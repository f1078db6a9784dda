/* Waiting for descriptors. */
#include "darwin.h"
#include <poll.h>
#include <sys/select.h>

/* Darwin's POLLWRNORM is its POLLOUT, and its POLLWRBAND has the bit of Linux's POLLWRNORM. The lower bits agree. */
enum { SAME_EVENTS = 0xff, DARWIN_POLLWRBAND = 0x100, DARWIN_OPEN_MAX = 10240 };

int darwin_poll(struct pollfd *entries, unsigned count, int milliseconds) {
    if (count > DARWIN_OPEN_MAX) return fail(EINVAL);
    struct pollfd host[count + 1];
    for (unsigned i = 0; i < count; i++) {
        short events = entries[i].events;
        host[i] = (struct pollfd){entries[i].fd, (events & SAME_EVENTS) | (events & DARWIN_POLLWRBAND ? POLLWRBAND : 0), 0};
    }
    int ready = poll(host, count, milliseconds);
    for (unsigned i = 0; ready >= 0 && i < count; i++)
        entries[i].revents = (host[i].revents & SAME_EVENTS) | (host[i].revents & POLLWRBAND ? DARWIN_POLLWRBAND : 0);
    return ready;
}

/* The sets have the same bits. Darwin leaves the limit as it was, where Linux stores the time that is left. */
int darwin_select(int count, fd_set *reading, fd_set *writing, fd_set *failing, const struct darwin_timeval *limit) {
    if (limit && (unsigned)limit->microseconds >= 1000000) return fail(EINVAL);
    return select(count, reading, writing, failing, limit ? &(struct timeval){limit->seconds, limit->microseconds} : NULL);
}
ALSO(select$1050, select);
ALSO(select$DARWIN_EXTSN, select);

/* What FD_SET and its kin ask before they touch a set. */
int darwin___darwin_check_fd_set_overflow(int descriptor, __attribute__((unused)) const void *set, int is_unlimited) {
    return descriptor >= 0 && (descriptor < FD_SETSIZE || is_unlimited);
}
