package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.Global;
import dev.tenon.host.llvm.Linkage;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmModule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Lends a module the bodies of the helpers that it uses. They come as available_externally, so a call that is not
 * inlined, and every address, still goes to the helper's own unit. The first helper to define a name supplies it.
 */
final class HelperImport {
    private final LlvmModule module;
    private final ModuleReader reader;
    private final Request request;
    private final Set<String> ownNames;
    private final Set<String> ownReferences;
    private final Set<Processor> ownProcessors = new HashSet<>();

    /** The names that each helper supplies and was not yet asked for, from when it is first read. */
    private final List<Set<String>> unasked = new ArrayList<>();

    private final Map<String, Integer> suppliers = new HashMap<>();

    private HelperImport(LlvmModule module, ModuleReader reader, Request request) {
        this.module = module;
        this.reader = reader;
        this.request = request;
        this.ownNames = definitionsOf(module);
        this.ownReferences = references();
        for (Global function : module.functions()) {
            if (!function.isDeclaration()) {
                ownProcessors.add(Processor.of(function));
            }
        }
    }

    static void into(LlvmModule module, ModuleReader reader, Request request) throws CompileFailure {
        if (request.helpers().isEmpty()) {
            return;
        }
        HelperImport helpers = new HelperImport(module, reader, request);
        // A body may use what an earlier helper defines.
        for (boolean isGrowing = true; isGrowing; ) {
            isGrowing = false;
            for (int helper = 0; helper < request.helpers().size(); helper++) {
                isGrowing |= helpers.importFrom(helper);
            }
        }
    }

    /** Returns whether the helper was asked for anything. Importing consumes its module, so it may be read again. */
    private boolean importFrom(int helper) throws CompileFailure {
        LlvmModule source = helper == unasked.size() ? readFirst(helper) : null;
        Set<String> wanted = references();
        wanted.retainAll(unasked.get(helper));
        if (wanted.isEmpty()) {
            return false;
        }
        if (source == null) {
            source = read(helper);
        }
        HelperBodies bodies = new HelperBodies(source, ownReferences, name -> isSuppliedByAnother(name, helper));
        unasked.get(helper).removeAll(bodies.choose(wanted));
        bodies.chosenFunctions().forEach(this::easeInlining);
        bodies.removeTheRest();
        try {
            module.absorb(source);
        } catch (LlvmException e) {
            throw new CompileFailure(Problem.Kind.UNIT_FAILED, numberOf(helper), "cannot be inlined: " + e.words());
        }
        return true;
    }

    private LlvmModule readFirst(int helper) throws CompileFailure {
        LlvmModule source = read(helper);
        boolean fits = source.dataLayout().equals(module.dataLayout())
                && Abi.of(source).equals(Abi.of(module));
        Set<String> names = fits ? definitionsOf(source) : new HashSet<>();
        names.removeIf(name -> ownNames.contains(name) || suppliers.putIfAbsent(name, helper) != null);
        unasked.add(names);
        return source;
    }

    private LlvmModule read(int helper) throws CompileFailure {
        return reader.read(request.helpers().get(helper), numberOf(helper));
    }

    private int numberOf(int helper) {
        return request.modules().size() + helper;
    }

    private boolean isSuppliedByAnother(String name, int helper) {
        return ownNames.contains(name) || suppliers.getOrDefault(name, helper) != helper;
    }

    /** LLVM inlines a function only into one whose processor has all of its features, needed or not. */
    private void easeInlining(Global function) {
        function.attributes().addFlag("inlinehint");
        if (!ownProcessors.equals(Set.of(Processor.of(function))) && Processor.isPortable(function)) {
            Processor.BASELINE.applyTo(function);
        }
    }

    /** A weak reference is left alone, since importing would make it strong. */
    private Set<String> references() {
        Set<String> names = new HashSet<>();
        for (Global global : module.globals()) {
            if (global.isDeclaration() && global.linkage() == Linkage.EXTERNAL) {
                names.add(global.name());
            }
        }
        return names;
    }

    private static Set<String> definitionsOf(LlvmModule module) {
        Set<String> names = new HashSet<>();
        for (Global global : module.globals()) {
            if (global.isLinkerDefinition()) {
                names.add(global.name());
            }
        }
        return names;
    }
}
