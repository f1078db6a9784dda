/* A program that starts its own executable gets an empty executor, which has the launcher link the program into another. */
#include "executor/executor.h"
#include "program.h"
#include "run_folder.h"
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The recipe is the launcher's arguments, which the program's are to follow, each with its zero. */
void link_again(struct arguments own) {
    char path[PATH_MAX + sizeof RECIPE] = "";
    char *slash = readlink("/proc/self/exe", path, PATH_MAX) > 0 ? strrchr(path, '/') : NULL;
    int file = slash && strcpy(slash + 1, RECIPE) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    long size = file < 0 ? 0 : lseek(file, 0, SEEK_END);
    char *words = malloc(size), **vector = calloc(size + own.count + 1, sizeof *vector), **next = vector;
    if (size > 0 && words && vector && pread(file, words, size, 0) == size) {
        for (char *word = words; word < words + size; word += strlen(word) + 1) *next++ = word;
        memcpy(next, own.vector, own.count * sizeof *vector);
        execv(vector[0], vector);
    }
    give_up("tenon: error: the program cannot be started again, since the command that linked it is gone\n");
}
