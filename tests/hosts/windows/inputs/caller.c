int version(int);
void *malloc(unsigned long long);

volatile int gate;

int call_version(int argument) { return version(argument) + 1000; }

int gets_memory(int size) {
  void *volatile block = malloc(size);
  return block != 0;
}
