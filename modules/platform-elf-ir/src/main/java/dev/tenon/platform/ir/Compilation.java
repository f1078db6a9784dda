package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.LlvmContext;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmModule;
import dev.tenon.host.llvm.LlvmPlugin;
import dev.tenon.host.llvm.TargetMachine;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** What is done to a request, in order, in whichever process has loaded LLVM. */
final class Compilation {
    private Compilation() {}

    static byte[] run(Request request) throws CompileFailure {
        try (LlvmContext context = new LlvmContext()) {
            ModuleReader reader = new ModuleReader(context);
            List<LlvmModule> modules = new ArrayList<>();
            for (byte[] file : request.modules()) {
                modules.add(reader.read(file, modules.size()));
            }
            return request.product() == Request.Product.BITCODE
                    ? modules.getFirst().toBitcode()
                    : compile(context, modules, request);
        } catch (LlvmException e) {
            throw new CompileFailure(Problem.Kind.UNIT_FAILED, "LLVM cannot compile this: " + e.words());
        }
    }

    private static byte[] compile(LlvmContext context, List<LlvmModule> modules, Request request)
            throws LlvmException, CompileFailure {
        List<LlvmPlugin> plugins = LoadedPasses.prepare(request.passes());
        ModuleMerger merger = new ModuleMerger(modules, request);
        LlvmModule module = merger.merge();
        HelperImport.into(module, new ModuleReader(context), request); // No IR joins after this.
        TypeTests.drop(module);
        Set<String> keep = request.keep();
        if (keep != null) {
            Internalizer.hideAllBut(module, keep, merger.definedElsewhere());
        }
        try (TargetMachine machine = Processor.machineFor(module, request.optimization(), 0)) {
            Processor.retarget(module, request.cpu(), context, machine);
            Statics statics = request.product() == Request.Product.VERSION ? new Statics(module) : null;
            machine.runPasses(module, "default<O" + request.optimization() + ">", plugins);
            if (statics != null) {
                statics.restore();
            }
            checkWorkOfPlugins(module, request.passes());
            Constructors.lower(module, machine);
            separateFunctions(module);
            return machine.emitObject(module);
        }
    }

    /** Code generation trusts its input, and would crash or miscompile. */
    private static void checkWorkOfPlugins(LlvmModule module, Passes passes) throws CompileFailure {
        try {
            if (!passes.plugins().isEmpty()) {
                module.verify();
            }
        } catch (LlvmException e) {
            throw new CompileFailure(
                    Problem.Kind.PLUGIN_FAILED, "is invalid IR after " + passes.describe() + "\n" + e.words());
        }
    }

    /** As with {@code -ffunction-sections}, which the C API lacks, so that a link can leave out what is unused. */
    private static void separateFunctions(LlvmModule module) {
        for (Global global : module.isElf() ? module.globals() : List.<Global>of()) {
            if (global.isFunction()
                    && !global.isDeclaration()
                    && global.section().isEmpty()
                    && global.comdat() == Global.NO_COMDAT) {
                global.setSection(".text." + global.name());
            }
        }
    }
}
