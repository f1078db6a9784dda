// Times glibc's loader. It is a program of its own, since with libLLVM in the process every import would search that too.
//   loader_bench lookup many.so        dlsym
//   loader_bench link FILE.so SYMBOL   dlopen(RTLD_NOW), dlsym and dlclose
//   loader_bench spawn COMMAND...      any command, from its start to its end
//   loader_bench relink FILE.o SYMBOL  mold -shared, then dlopen, dlsym, a call and dlclose
#include "measure.h"
#include <cstdlib>
#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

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

static void spawn(char **command) {
  pid_t child;
  int status = 1;
  if (posix_spawnp(&child, *command, nullptr, nullptr, command, environ) == 0) waitpid(child, &status, 0);
  if (status != 0) exit(1);
}

static void timeRelink(const char *object, const char *symbol) {
  const char *command[] = {"mold", "-shared", object, "-o", "relinked.so", nullptr};
  printMedian(1, [&] {
    spawn(const_cast<char **>(command));
    void *handle = check(dlopen("./relinked.so", RTLD_NOW));
    if (reinterpret_cast<int (*)(int)>(check(dlsym(handle, symbol)))(1) != 43) exit(1);
    dlclose(handle);
  });
}

int main(int argc, char **argv) {
  std::string mode = argc > 1 ? argv[1] : "";
  if (mode == "lookup" && argc == 3) timeLookup(argv[2]);
  else if (mode == "link" && argc == 4) timeLink(argv[2], argv[3]);
  else if (mode == "spawn" && argc > 2) printMedian(1, [&] { spawn(argv + 2); });
  else if (mode == "relink" && argc == 4) timeRelink(argv[2], argv[3]);
  else return 2;
}
