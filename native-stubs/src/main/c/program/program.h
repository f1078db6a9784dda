/*
 * The executor of a program that the JVM links from outside: one that is lazy, watched or has plugins, or is not ELF. It
 * is started with the program's own arguments and environment, and after those two variables for itself.
 */
#ifndef TENON_PROGRAM_H
#define TENON_PROGRAM_H

struct arguments {
    int count;
    char **vector;
};

/* again.c */
_Noreturn void link_again(struct arguments);

/* loader_arguments.c */
void give_loader_arguments(struct arguments old, struct arguments new);

#endif
