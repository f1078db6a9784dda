/*
 * The functions of the C library that Tenon calls in the JVM's own process on Linux.
 *
 * Every parameter and result is declared as one machine word, which is how the 64-bit calling conventions pass them.
 * That lets one handle call them all, with no segment for a pointer. Where the real result is an int, only its low 32
 * bits count.
 */
typedef long long word;

word munmap(word address, word length);
word mprotect(word address, word length, word protection);
word madvise(word address, word length, word advice);
word close(word descriptor);
word sysconf(word name);
word strerror(word number);
word execve(word path, word arguments, word environment);
word __cxa_finalize(word owner);

word dlopen(word path, word flags);
word dlclose(word handle);
word dlerror(void);
