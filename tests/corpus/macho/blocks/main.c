int printf(const char *, ...);
void *_Block_copy(const void *);
void _Block_release(const void *);
typedef int (^Counter)(void);

static void make(int step, Counter *up, Counter *twice) {
  __block int count = 0;
  Counter once = ^{ return count += step; };
  *up = _Block_copy(once);
  *twice = _Block_copy(^{ return once(), once(); });
  count = 100;
}

int main(void) {
  Counter up, twice, constant = _Block_copy(^{ return 7; });
  make(3, &up, &twice);
  printf("%d\n", up());
  _Block_release(up);
  printf("%d %d\n", twice(), constant());
  _Block_release(twice);
}
