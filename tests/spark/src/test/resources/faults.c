#include "arrays.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

__attribute__((noinline)) static int64_t read_nowhere(int64_t *volatile nowhere) { return *nowhere; }

int64_t crashes(int64_t row) { return row == 7 ? read_nowhere(NULL) + 1 : row; }

BATCH(crashes_batch) {
    make(out, schema, "l", in->length, 0);
    out->null_count = 0;
    for (int64_t i = 0; i < in->length; i++) VALUES(int64_t, out)[i] = crashes(VALUES(int64_t, in->children[0])[i]);
    return NULL;
}

int64_t hangs(int64_t row) {
    while (row == 7) pause();
    return row;
}

static void path_of(char *path, const char *folder, const char *name) { snprintf(path, 4096, "%s/%s", folder, name); }

/* Role 0 leaves a file with its process's id, and waits for the file "go". Role 1 crashes if it is in that process. */
int64_t meet(const char *folder, int64_t length, int64_t role) {
    char mine[4096], go[4096], id[32];
    snprintf(id, sizeof id, "%d", getpid());
    path_of(mine, folder, id);
    path_of(go, folder, "go");
    if (role == 1) return access(mine, F_OK) == 0 ? crashes(7) : -1;
    close(creat(mine, 0600));
    while (access(go, F_OK) != 0) usleep(10000);
    return getpid();
}

int64_t bad_length(int64_t length, char *out, int64_t capacity) { return length ? length : capacity + 1; }

/* The first row says what is to be wrong with the result, which should be of strings. */
BATCH(bad_result) {
    int64_t fault = VALUES(int64_t, in->children[0])[0];
    if (live_results > 0) return "an earlier result has leaked";
    if (fault == 0) return NULL;
    make(out, schema, fault == 1 ? "g" : "u", in->length + (fault == 2), 8);
    switch (fault) {
    case 3: out->n_buffers = 2; break;
    case 4: VALUES(int32_t, out)[1] = 5; break;
    case 5: VALUES(int32_t, out)[in->length] = -1; break;
    case 6: schema->release = NULL; break;
    case 7: schema->dictionary = schema; break;
    case 8: return "größer als erlaubt";
    case 9: out->offset = -1;
    }
    return NULL;
}

/* Keeps each batch until the next, and returns that one's first value: Arrow lets a consumer do so. */
BATCH(previous_first) {
    static __thread struct ArrowArray kept;
    make(out, schema, "l", in->length, 0);
    for (int64_t i = 0; kept.release && i < in->length; i++) {
        VALUES(int64_t, out)[i] = VALUES(int64_t, kept.children[0])[0];
        set_bit(out->buffers[0], i);
    }
    if (kept.release) kept.release(&kept);
    kept = *in;
    in->release = NULL;
    return NULL;
}
