// Times LLVM ORC in its fastest in-process set-up: JITLink, a slab memory manager and no platform runtime.
//   orc_bench lookup many.o        warm lookup
//   orc_bench link FILE SYMBOL     add, link, find and unload of an object or an archive
//   orc_bench memory FILE SYMBOL   the same for an object that has been read already
#include "measure.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/MapperJITLinkMemoryManager.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace llvm::orc;
static ExitOnError check;

static std::unique_ptr<LLJIT> newJit() {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  return check(LLJITBuilder()
                   .setPlatformSetUp(setUpInactivePlatform)
                   .setObjectLinkingLayerCreator([](ExecutionSession &es) {
                     auto memory = check(MapperJITLinkMemoryManager::CreateWithMapper<InProcessMemoryMapper>(1 << 28));
                     return std::make_unique<ObjectLinkingLayer>(es, std::move(memory));
                   })
                   .create());
}

static std::unique_ptr<MemoryBuffer> readFile(StringRef file) {
  return check(errorOrToExpected(MemoryBuffer::getFile(file)));
}

static void timeLookup(StringRef object) {
  auto jit = newJit();
  check(jit->addObjectFile(readFile(object)));
  printLookupMedian([&](const std::string &name) { check(jit->lookup(name)); });
}

static void timeLink(StringRef mode, StringRef file, StringRef symbol) {
  auto jit = newJit();
  auto &es = jit->getExecutionSession();
  int dsoHandle = 0;
  auto bytes = readFile(file);
  printMedian(1, [&] {
    auto &library = es.createBareJITDylib("bench");
    library.addToLinkOrder(*jit->getProcessSymbolsJITDylib());
    // No shared library exports these two.
    check(library.define(absoluteSymbols({{es.intern("atexit"), ExecutorSymbolDef::fromPtr(&atexit)},
                                          {es.intern("__dso_handle"), ExecutorSymbolDef::fromPtr(&dsoHandle)}})));
    check(file.ends_with(".a") ? jit->linkStaticLibraryInto(library, file.data())
                               : jit->addObjectFile(library, mode == "link" ? readFile(file)
                                                                            : MemoryBuffer::getMemBuffer(*bytes, false)));
    check(jit->lookup(library, symbol));
    check(es.removeJITDylib(library));
  });
}

int main(int argc, char **argv) {
  StringRef mode = argc > 1 ? argv[1] : "";
  if (mode == "lookup" && argc == 3) timeLookup(argv[2]);
  else if ((mode == "link" || mode == "memory") && argc == 4) timeLink(mode, argv[2], argv[3]);
  else return 2;
}
