static _Thread_local int counter = 100;
_Thread_local char large[100000];

int bump(int by) { return large[sizeof large - 1]++, counter += by; }

int bumps(void) { return large[sizeof large - 1]; }
