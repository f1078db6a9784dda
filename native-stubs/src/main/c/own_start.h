/* For the programs that are built here and begin at start/MACHINE/entry.S. Exactly one file of each includes this. */
#ifndef TENON_OWN_START_H
#define TENON_OWN_START_H

int main(int, char **);

int (*const __tenon_program)(int, char **) = main;

void __tenon_construct(void) {}

#endif
