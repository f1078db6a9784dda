/*
 * The functions of the C library that Tenon calls on Linux.
 *
 * Every parameter and result is declared as one machine word, which is how the 64-bit calling conventions pass them.
 * That lets one handle call them all, with no segment for a pointer. Where the real result is an int, only its low 32
 * bits count.
 */
typedef long long word;

word mmap(word address, word length, word protection, word flags, word descriptor, word offset);
word munmap(word address, word length);
word mremap(word address, word length, word new_length, word flags, word new_address);
word mprotect(word address, word length, word protection);
word madvise(word address, word length, word advice);
word memfd_create(word name, word flags);
word dup2(word descriptor, word other);
word fflush(word stream);
word ftruncate(word descriptor, word length);
word close(word descriptor);
word sysconf(word name);
word getrlimit(word resource, word limits);
word setrlimit(word resource, word limits);
word free(word block);
word strerror(word number);
word execve(word path, word arguments, word environment);
word __register_atfork(word prepare, word parent, word child, word owner);
word __cxa_finalize(word owner);

word dlopen(word path, word flags);
word dlclose(word handle);
word dlsym(word handle, word name);
word dlvsym(word handle, word name, word version);
word dlinfo(word handle, word request, word result);
word dlerror(void);
