/* Chooses what the command becomes. */
#include "launcher.h"
#include "own_start.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char image[PATH_MAX];

void fail(const char *what, const char *subject) {
    dprintf(STDERR_FILENO, "tenon: error: cannot %s %s: %s\n", what, subject, strerror(errno));
    _exit(FAILURE);
}

char *format(const char *pattern, ...) {
    char *text;
    va_list values;
    va_start(values, pattern);
    if (vasprintf(&text, pattern, values) < 0) fail("allocate", "memory");
    va_end(values);
    return text;
}

/* The command is IMAGE/bin/tenon. */
static void find_image(void) {
    if (readlink("/proc/self/exe", image, sizeof image - 1) < 0) fail("read", "/proc/self/exe");
    for (int level = 0; level < 2 && strrchr(image, '/'); level++) *strrchr(image, '/') = 0;
}

static struct run split(char **line) {
    int size = 0;
    while (line[size] && strcmp(line[size], "--") != 0) size++;
    return (struct run){.line = line, .line_size = size, .arguments = line + size + (line[size] != NULL)};
}

int main(int count, char **words) {
    find_image();
    const char *subcommand = count > 1 ? words[1] : "";
    if (strcmp(subcommand, "run") == 0) run(split(words + 2));
    /* From a recipe: the folder, the line, "--", and the program's arguments from its name on. */
    if (strcmp(subcommand, "run again") == 0 && count > 3) {
        struct run again = split(words + 3);
        again.current_folder = words[2];
        again.program_name = *again.arguments ? *again.arguments++ : NULL;
        run(again);
    }
    int is_server = strcmp(subcommand, "serve clients") == 0;
    if (!is_server && strcmp(subcommand, "server") != 0) become_jvm(0, (char *[]){NULL}, words + (count > 0));
    if (is_server) setsid();
    char *socket = server_socket(is_server || (count > 2 && strcmp(words[2], "start") == 0));
    become_jvm(is_server, (char *[]){format("-Dtenon.socket=%s", socket ? socket : ""), format("-Dtenon.standing=%s", standing()), NULL}, words + 1);
}
