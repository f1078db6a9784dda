// Times libLTO at listing the names and attributes of a module that is in memory.
//   lto_bench full FILE.bc   lto_module_create_from_memory
//   lto_bench lazy FILE.bc   lto_module_create_in_local_context, which leaves function bodies unread
#include "measure.h"
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <llvm-c/lto.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  bool lazy = std::string(argv[1]) == "lazy";
  std::ifstream file(argv[2], std::ios::binary);
  std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});
  printMedian(1, [&] {
    lto_module_t module = lazy ? lto_module_create_in_local_context(bytes.data(), bytes.size(), argv[2])
                               : lto_module_create_from_memory(bytes.data(), bytes.size());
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
