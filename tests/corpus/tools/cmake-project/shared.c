extern int registered;

int twice_registered(void) { return 2 * registered; }
