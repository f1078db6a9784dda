/* Notes in LOG each time that it is linked and unloaded. It has enough memory for a leak to show. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const char constants[1 << 20] = {1};
char variables[16 << 20];

static void note(char what) {
    FILE *log = fopen(LOG, "a");
    fprintf(log, "%c%d\n", what, getpid());
    fclose(log);
}

__attribute__((constructor)) static void start(void) {
    memset(variables, 1, sizeof variables);
    note('+');
}

__attribute__((destructor)) static void stop(void) { note('-'); }

int64_t counted(int64_t row) { return VERSION; }
