#include "darwin.h"
#include <stdio.h>
#include <string.h>

/*
 * Darwin's errno is a call of this function at each use, so what glibc has reported since the last use is translated
 * here, and no function needs a wrapper for the sake of errno alone.
 */
int *darwin___error(void) {
    static __thread int darwin_errno;
    int reported = errno;
    int *place = &darwin_errno;
    if (reported) *place = error_to_darwin(reported);
    errno = 0;
    return place;
}

char *darwin_strerror(int error) {
    static __thread char unknown[32];
    if (error_from_darwin(error) >= 0) return strerror(error_from_darwin(error));
    snprintf(unknown, sizeof unknown, "Unknown error: %d", error);
    return unknown;
}

int darwin_strerror_r(int error, char *text, size_t size) {
    size_t length = snprintf(text, size, "%s", darwin_strerror(error));
    return error_from_darwin(error) < 0 ? EINVAL : length >= size ? ERANGE : 0;
}
