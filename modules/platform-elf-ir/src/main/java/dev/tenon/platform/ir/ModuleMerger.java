package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmModule;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Makes one module of a request's, with the definitions that the linker chose. One that lost to a definition outside
 * the request stays, and stays weak: LLVM then inlines it only if it is ODR, and the linker passes it over again.
 */
final class ModuleMerger {
    private final List<LlvmModule> modules;
    private final Request request;
    private final LinkerNames names;
    private final Set<String> winners = new HashSet<>();
    private final Set<String> definedElsewhere = new HashSet<>();

    ModuleMerger(List<LlvmModule> modules, Request request) {
        this.modules = modules;
        this.request = request;
        this.names = LinkerNames.in(modules.getFirst());
        for (int i = 0; i < modules.size(); i++) {
            for (Global global : modules.get(i).globals()) {
                if (global.isLinkerDefinition()) {
                    String name = names.of(global);
                    (request.overriddenIn(i).contains(name) ? definedElsewhere : winners).add(name);
                }
            }
        }
        definedElsewhere.removeAll(winners);
    }

    /** The names that the modules define, and whose winning definition is in none of them. */
    Set<String> definedElsewhere() {
        return definedElsewhere;
    }

    /** Consumes the modules. Their lists of constructors are joined in order. */
    LlvmModule merge() throws CompileFailure {
        LlvmModule merged = modules.getFirst();
        for (int i = 0; i < modules.size(); i++) {
            LlvmModule module = modules.get(i);
            if (!Abi.of(module).equals(Abi.of(merged))) {
                throw new CompileFailure(
                        Problem.Kind.UNSUPPORTED,
                        i,
                        "is for " + module.triple() + ", and cannot be optimized with modules for " + merged.triple());
            }
            ModuleReader.keepLinkonceDefinitions(module);
            yieldToWinners(module, request.overriddenIn(i));
            try {
                if (i > 0) {
                    merged.absorb(module);
                }
            } catch (LlvmException e) {
                throw new CompileFailure(
                        Problem.Kind.UNIT_FAILED, i, "cannot be optimized with the modules before it: " + e.words());
            }
        }
        return merged;
    }

    /** LLVM would take the first of several weak definitions, and a common one before any. Groups it settles as a linker does. */
    private void yieldToWinners(LlvmModule module, Set<String> overridden) {
        for (Global global : module.globals()) {
            boolean yields =
                    global.linkage() == Linkage.WEAK || (global.linkage() == Linkage.COMMON && module.isMachO());
            if (yields && global.comdat() == Global.NO_COMDAT) {
                String name = names.of(global);
                if (overridden.contains(name) && winners.contains(name)) {
                    global.replaceWithDeclaration();
                }
            }
        }
    }
}
