// Times glibc's loader. It is a program of its own, since with libLLVM in the process every import would search that too.
//   loader_bench lookup many.so        dlsym
//   loader_bench link FILE.so SYMBOL   dlopen(RTLD_NOW), dlsym and dlclose
#include "measure.h"
#include <cstdlib>
#include <dlfcn.h>

static void *check(void *result) {
  if (!result) {
    fprintf(stderr, "%s\n", dlerror());
    exit(1);
  }
  return result;
}

static void timeLookup(const char *file) {
  void *handle = check(dlopen(file, RTLD_NOW));
  printLookupMedian([&](const std::string &name) { check(dlsym(handle, name.c_str())); });
}

static void timeLink(const char *file, const char *symbol) {
  printMedian(1, [&] {
    void *handle = check(dlopen(file, RTLD_NOW));
    check(dlsym(handle, symbol));
    dlclose(handle);
  });
  if (dlopen(file, RTLD_NOW | RTLD_NOLOAD)) {
    fprintf(stderr, "%s was never unloaded, so its figure means nothing\n", file);
    exit(1);
  }
}

int main(int argc, char **argv) {
  std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "lookup" && argc == 3) timeLookup(argv[2]);
  else if (mode == "link" && argc == 4) timeLink(argv[2], argv[3]);
  else return 2;
}
