// No shared library exports atexit, so llvm-jitlink needs this. It spares that side the exit handlers.
int atexit(void (*handler)(void)) { return 0; }
