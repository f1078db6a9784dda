extern "C" int printf(const char *, ...);

static char pool[256];
static unsigned long long used;

void *operator new(unsigned long long size) {
  printf("new %d\n", (int)size);
  return pool + (used += 32);
}

void operator delete(void *block) noexcept { printf("delete %d\n", (int)((char *)block - pool)); }
