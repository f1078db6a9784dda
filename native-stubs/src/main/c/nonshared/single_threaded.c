/* C++ that is compiled with the headers of glibc 2.32 or later reads this to avoid atomics. A JVM always has threads. */
char __libc_single_threaded = 0;
