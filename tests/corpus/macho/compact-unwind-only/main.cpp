extern "C" int printf(const char *, ...);
void frameless(int), framed(int);

void fail(int n) { throw n; }

__attribute__((noinline)) static void survive(void (*thrower)(int), int n) {
  long a = n + 1, b = n + 2, c = n + 3, d = n + 4, e = n + 5, f = n + 6;
  asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  try {
    thrower(n);
  } catch (int caught) {
    printf(" caught %d: %ld %ld %ld %ld %ld %ld\n", caught, a, b, c, d, e, f);
  }
}

int main() {
  for (int n = 0; n < 5; n++) {
    survive(frameless, n);
    survive(framed, n);
  }
}
