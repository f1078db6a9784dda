// Times ORC's LLJIT at level 0, from the text of a new kernel to its result and its removal.
//   lljit_bench FILE ROWS
#include "measure.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace llvm::orc;
static ExitOnError check;

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  auto machine = check(JITTargetMachineBuilder::detectHost());
  machine.setCodeGenOptLevel(CodeGenOptLevel::None);
  auto jit = check(LLJITBuilder().setJITTargetMachineBuilder(machine).setPlatformSetUp(setUpInactivePlatform).create());
  auto &es = jit->getExecutionSession();

  std::string pattern = check(errorOrToExpected(MemoryBuffer::getFile(argv[1])))->getBuffer().str(), mark = "$LIMIT";
  std::vector<long> ones(atol(argv[2]), 1);
  long limit = 2;
  printMedian(1, [&] {
    std::string text = std::string(pattern).replace(pattern.find(mark), mark.size(), std::to_string(limit++));
    auto context = std::make_unique<LLVMContext>();
    SMDiagnostic error;
    auto module = parseIR(MemoryBufferRef(text, "scan.ll"), error, *context);
    if (!module) exit(1);
    auto &library = es.createBareJITDylib("query");
    check(jit->addIRModule(library, ThreadSafeModule(std::move(module), std::move(context))));
    auto scan = check(jit->lookup(library, "scan")).toPtr<long(long *, long *, long)>();
    if (scan(ones.data(), ones.data(), ones.size()) != (long)ones.size()) exit(1);
    check(es.removeJITDylib(library));
  });
}
