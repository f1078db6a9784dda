/* What the launcher and a JVM tell each other. */
#include "launcher.h"
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { HEADER_SIZE = 5 };

void add(struct text *text, const char *string) {
    size_t size = strlen(string) + 1;
    text->bytes = realloc(text->bytes, text->size + size);
    if (!text->bytes) fail("allocate", "memory");
    memcpy(text->bytes + text->size, string, size);
    text->size += size;
}

char **strings_of(struct text text) {
    char **strings = calloc(text.size + 1, sizeof *strings), **next = strings;
    if (!strings) fail("allocate", "memory");
    for (char *at = text.bytes; at < text.bytes + text.size; at += strlen(at) + 1) *next++ = at;
    return strings;
}

/* To the server's socket, which does not block for long. */
int send_message(int file, enum kind kind, struct text text) {
    char header[HEADER_SIZE] = {kind};
    memcpy(header + 1, &(uint32_t){text.size}, sizeof(uint32_t));
    struct iovec parts[] = {{header, sizeof header}, {text.bytes, text.size}};
    return sendmsg(file, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL) == (ssize_t)(sizeof header + text.size);
}

static int read_all(int file, int milliseconds, char *bytes, size_t size) {
    while (size > 0) {
        int ready = poll(&(struct pollfd){file, POLLIN, 0}, 1, milliseconds);
        ssize_t got = ready > 0 ? read(file, bytes, size) : ready;
        if (got == 0 || (got < 0 && errno != EINTR)) return 0;
        if (got > 0) bytes += got, size -= got;
    }
    return 1;
}

/* Gives up after a silence of this length, unless that is negative. */
enum kind receive_message(int file, int milliseconds, struct text *text) {
    char header[HEADER_SIZE];
    uint32_t size;
    if (!read_all(file, milliseconds, header, sizeof header)) return ENDED;
    memcpy(&size, header + 1, sizeof size);
    *text = (struct text){calloc((size_t)size + 1, 1), size};
    return text->bytes && read_all(file, milliseconds, text->bytes, size) ? (enum kind)header[0] : ENDED;
}
