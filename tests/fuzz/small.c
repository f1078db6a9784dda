// Small enough for most changes to hit a header, a symbol or a relocation.
int puts(const char *);

int common;
_Thread_local int count = 1;
static const char *const names[] = {"one", "two"};

int other(int n) { return puts(names[n]) + common + count; }
