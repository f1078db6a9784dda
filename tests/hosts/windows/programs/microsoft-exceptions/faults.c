int printf(const char *, ...);

__declspec(noinline) static int load(volatile int *address) { return *address; }

void survive_fault(void) {
  int (*volatile call)(volatile int *) = load;
  __try {
    __try { call(0); } __finally { printf("finally\n"); }
  } __except (1) {
    printf("fault %lx\n", __exception_code());
  }
}
