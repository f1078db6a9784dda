/*
 * The tenon command on Linux. For most subcommands it becomes the JVM. For "run" it has a JVM, its own or the server, link
 * the program, and then becomes that. It has touched nothing that a process inherits by then.
 */
#ifndef TENON_LAUNCHER_H
#define TENON_LAUNCHER_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum { FAILURE = 125 };

/* A message is its kind, a length in four bytes, and as many bytes of strings that end with zeros. Message.java has the same. */
enum kind {
    ENDED = 0, /* none came */
    REQUEST = 'R',
    WAIT = 'W',
    COMPILE = 'C',
    STATUS = 'S',
    ERRORS = 'E',
    EXECUTE = 'X',
};

struct text {
    char *bytes;
    size_t size;
};

/* main.c */
extern char image[PATH_MAX];
_Noreturn void fail(const char *what, const char *subject);
char *format(const char *, ...) __attribute__((format(printf, 1, 2)));

/* jvm.c. The options end with a null pointer. */
_Noreturn void become_jvm(int is_server, char **options, char **arguments);

/* messages.c */
void add(struct text *, const char *string);
char **strings_of(struct text);
int send_message(int file, enum kind, struct text);
enum kind receive_message(int file, int milliseconds, struct text *);

/* places.c */
char *server_socket(int creates);
char *standing(void);
char *new_run_folder(int is_again);
void remove_folder(char *folder);

/* run.c. The line ends before the program's arguments. */
struct run {
    char **line;
    int line_size;
    char *current_folder, *program_name, **arguments;
};

_Noreturn void run(struct run);

#endif
