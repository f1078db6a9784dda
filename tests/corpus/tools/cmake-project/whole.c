extern int registered;

__attribute__((constructor)) static void announce(void) { registered = 21; }
