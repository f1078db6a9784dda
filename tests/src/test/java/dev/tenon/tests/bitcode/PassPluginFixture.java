package dev.tenon.tests.bitcode;

import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Builds pass plugins. LLVM's headers take seconds to compile, so all are one object with different constants. */
abstract class PassPluginFixture extends IrFixture {
    /** Prints 1, followed by the digit of each plugin that ran. */
    static final String PRINTS_VALUE = """
            int printf(const char *, ...);
            int value(void) { return 1; }
            int main(void) { printf("%d", value()); }
            """;

    enum Action {
        /** Appends a digit to what value() returns. The option -digitN=D changes it. */
        APPEND(0),
        /** Defines added(), and a constructor that calls hook(). */
        ADD_NAMES(1),
        PRINT(2),
        CRASH(3),
        BREAK_IR(4);

        final int number;

        Action(int number) {
            this.number = number;
        }
    }

    private static final String SOURCE = """
            #include "llvm/IR/IRBuilder.h"
            #include "llvm/Passes/PassBuilder.h"
            #include "llvm/Plugins/PassPlugin.h"
            #include "llvm/Transforms/Utils/ModuleUtils.h"
            using namespace llvm;

            enum Action { APPEND, ADD_NAMES, PRINT, CRASH, BREAK_IR };
            extern "C" const int action, digit;
            extern "C" const char optionName[];
            static cl::opt<int> chosenDigit{StringRef(optionName), cl::init(digit)};
            static int modulesSeen;

            static IRBuilder<> define(Module &module, Type *result, const char *name, Function::LinkageTypes linkage) {
              auto *function = Function::Create(FunctionType::get(result, false), linkage, name, module);
              return IRBuilder<>(BasicBlock::Create(module.getContext(), "", function));
            }

            namespace {
            struct Change : PassInfoMixin<Change> {
              PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
                Type *none = Type::getVoidTy(module.getContext());
                Function *value = module.getFunction("value");
                if (action == APPEND && value && !value->empty()) {
                  Instruction *ret = value->back().getTerminator();
                  IRBuilder<> at(ret);
                  Value *tens = at.CreateMul(ret->getOperand(0), at.getInt32(10));
                  ret->setOperand(0, at.CreateAdd(tens, at.getInt32(chosenDigit)));
                } else if (action == ADD_NAMES && value && !value->empty()) {
                  auto added = define(module, value->getReturnType(), "added", Function::ExternalLinkage);
                  added.CreateRet(added.getInt32(digit));
                  auto start = define(module, none, "start", Function::InternalLinkage);
                  start.CreateCall(module.getOrInsertFunction("hook", none));
                  appendToGlobalCtors(module, start.CreateRetVoid()->getFunction(), 65535);
                } else if (action == PRINT) {
                  outs() << "outs " << ++modulesSeen << ";";
                  errs() << "errs;";
                  printf("printf;");
                } else if (action == CRASH) {
                  *static_cast<volatile int *>(nullptr) = 0;
                } else if (action == BREAK_IR) {
                  define(module, none, "endless", Function::ExternalLinkage);
                }
                return PreservedAnalyses::none();
              }
            };
            }

            extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
              return {LLVM_PLUGIN_API_VERSION, "change", "1", [](PassBuilder &builder) {
                auto add = [](ModulePassManager &passes, auto...) { passes.addPass(Change()); };
                action == APPEND ? builder.registerPipelineStartEPCallback(add)
                                 : builder.registerOptimizerLastEPCallback(add);
              }};
            }
            """;

    private static byte @Nullable [] sharedObject;

    final Path plugin(String file, Action action, int digit, String... linkOptions) {
        shop.write(
                "constants.c",
                "const int action = %d, digit = %d; const char optionName[] = \"digit%2$d\";"
                        .formatted(action.number, digit));
        placeObject(shop);
        shop.shell("g++ -shared -fPIC -o '%s' change.o -xc constants.c %s"
                        .formatted(file, String.join(" ", linkOptions)))
                .output();
        return shop.path(file);
    }

    private static synchronized void placeObject(Workshop shop) {
        try {
            if (sharedObject == null) {
                shop.write("change.cpp", SOURCE);
                shop.shell("clang++-22 $(llvm-config-22 --cxxflags) -w -fPIC -c change.cpp")
                        .output();
                sharedObject = Files.readAllBytes(shop.path("change.o"));
            }
            Files.write(shop.path("change.o"), sharedObject);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Bitcode that no pass has seen, as clang hands it to its own pipeline. */
    final Path unoptimized(String name, String source) {
        return bitcode(name, source, "-Xclang", "-disable-llvm-passes");
    }
}
