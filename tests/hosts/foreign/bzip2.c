#include "common.h"
#include <bzlib.h>
#include <fcntl.h>
#include <unistd.h>

#ifndef O_BINARY
#define O_BINARY 0
#endif

int main(int count, char **names) {
    unsigned char *bytes = sample(), *again = calloc(1, LENGTH + 1);
    BZFILE *file = BZ2_bzopen(names[1], "w1");
    SHOW(BZ2_bzwrite(file, bytes, LENGTH)), BZ2_bzclose(file);

    file = BZ2_bzdopen(open(names[2], O_RDONLY | O_BINARY), "r");
    SHOW(BZ2_bzread(file, again, LENGTH + 1)), show_hash(again, LENGTH), BZ2_bzclose(file);

    int error;
    FILE *damaged = tmpfile();
    file = BZ2_bzWriteOpen(&error, damaged, 9, 0, 0), BZ2_bzWrite(&error, file, bytes, LENGTH), BZ2_bzWriteClose(&error, file, 0, NULL, NULL);
    fseek(damaged, 5000, SEEK_SET), fputs("damage", damaged), rewind(damaged);
    file = BZ2_bzReadOpen(&error, damaged, 0, 1, NULL, 0), BZ2_bzRead(&error, file, again, LENGTH + 1);
    printf(" %s", BZ2_bzerror(file, &error)), SHOW(!BZ2_bzopen("absent", "r"));
    return puts("") < 0;
}
