// Times libLTO at listing the names and attributes of a module that is in memory.
//   lto_bench FILE.bc
#include "measure.h"
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <llvm-c/lto.h>

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  std::ifstream file(argv[1], std::ios::binary);
  std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
  printMedian(1, [&] {
    // Unlike lto_module_create_from_memory, this leaves function bodies unread.
    lto_module_t module = lto_module_create_in_local_context(bytes.data(), bytes.size(), argv[1]);
    if (!module) {
      fprintf(stderr, "%s\n", lto_get_error_message());
      exit(1);
    }
    for (unsigned i = 0, count = lto_module_get_num_symbols(module); i < count; i++) {
      lto_module_get_symbol_name(module, i);
      lto_module_get_symbol_attribute(module, i);
    }
    lto_module_dispose(module);
  });
}
