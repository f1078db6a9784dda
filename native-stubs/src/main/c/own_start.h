/* For the programs that are built here and begin at start/MACHINE/entry.S. Exactly one file of each includes this. */
#ifndef TENON_OWN_START_H
#define TENON_OWN_START_H

int main(int, char **);

int (*const __tenon_program)(int, char **) = main;

void __tenon_construct(void) {}

/* They are linked as shared libraries, which may leave the C library's names without versions. This lets them be run. */
#ifdef __x86_64__
__attribute__((section(".interp"), used)) static const char interpreter[] = "/lib64/ld-linux-x86-64.so.2";
#else
__attribute__((section(".interp"), used)) static const char interpreter[] = "/lib/ld-linux-aarch64.so.1";
#endif

#endif
