#include "common.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

#ifndef O_BINARY
#define O_BINARY 0
#endif

int main(int count, char **names) {
    unsigned char *bytes = sample(), *again = calloc(1, LENGTH);
#ifdef _WIN32
    wchar_t wide[64];
    mbstowcs(wide, names[1], 64);
    gzFile file = gzopen_w(wide, "wb9");
#else
    gzFile file = gzopen(names[1], "wb9");
#endif
    SHOW(gzwrite(file, bytes, LENGTH)), SHOW(gzprintf(file, "%s %d %.2f\n", "end", count, 1.5)), SHOW(gzclose(file));
    file = gzopen(names[1], "ab"), gzputs(file, "second member\n"), SHOW(gzclose(file));

    char line[32];
    file = gzopen(names[2], "rb");
    SHOW(gzread(file, again, LENGTH)), show_hash(again, LENGTH), SHOW(crc32(0, again, LENGTH)), SHOW(adler32(1, again, LENGTH));
    while (gzgets(file, line, sizeof line)) printf(" %s", line);
    SHOW(gzeof(file)), SHOW(gzseek(file, 1000, SEEK_SET)), SHOW(gzgetc(file)), SHOW(gzoffset(file) > 0), SHOW(gzclose(file));
    file = gzdopen(open(names[2], O_RDONLY | O_BINARY), "rb"), SHOW(gzgetc(file)), SHOW(gzclose(file));

    SHOW(!gzopen("absent", "rb")), SHOW(errno == ENOENT), SHOW(!gzopen(names[1], "wbx")), SHOW(errno == EEXIST);
    file = gzdopen(open(names[1], O_WRONLY | O_BINARY), "rb");
    int error;
    SHOW(gzgetc(file)), printf(" %s", strrchr(gzerror(file, &error), ':')), SHOW(error), gzclose(file);
    return puts("") < 0;
}
