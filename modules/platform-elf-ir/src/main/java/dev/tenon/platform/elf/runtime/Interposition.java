package dev.tenon.platform.elf.runtime;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.LibrarySettings.RuntimeUse;
import dev.tenon.core.link.ObjectPlatform.Supply;
import dev.tenon.core.link.StubDefinitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.StartStep;
import dev.tenon.platform.elf.read.SharedObject;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * In a native program, the program's definitions also serve the C and C++ libraries. Here those are loaded and bound
 * already, so a definition that they would use is shared with them where that is possible, and refused where it is not.
 */
final class Interposition {
    private static final List<String> ALLOCATOR = List.of("malloc", "free", "calloc", "realloc");
    private static final List<String> OPERATORS =
            List.of("_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZnwmSt11align_val_t");

    private final Execution execution;
    private final Batch.Part part;

    Interposition(Execution execution, Batch.Part part) {
        this.execution = execution;
        this.part = part;
    }

    /** Refuses what could be honoured only by half, which would corrupt the heap. */
    void check() {
        if (part.settings().runtime() == RuntimeUse.NONE) {
            return;
        }
        for (String name : ALLOCATOR) {
            Batch.Definition own = replacement(name);
            if (own != null) {
                throw refusal(
                        own,
                        "natively the C library would use it too, but here that has its own heap already",
                        "hint: rename it, use --wrap=" + name + ", or preload the allocator with LD_PRELOAD");
            }
        }
        // A program that owns the process gets a C++ library of its own, which is bound to its operators.
        for (int i = 0; !execution.policy().actsAsExecutable() && i < OPERATORS.size(); i++) {
            Batch.Definition own = replacement(OPERATORS.get(i));
            if (own != null && usesSharedCxxLibrary()) {
                throw refusal(
                        own,
                        "natively libstdc++.so would use it too, but in a JVM that library is shared with other code",
                        "hint: link libstdc++.a into this library");
            }
        }
        boolean namesUnwinding =
                part.bindingOf("_Unwind_Resume") != null || part.bindingOf("__gxx_personality_v0") != null;
        if (namesUnwinding && !execution.policy().actsAsExecutable()) {
            Unwinders.check(execution, part);
        }
    }

    /** What the part's references to a name get in place of the runtime's function, unless it is preloaded. */
    private Batch.@Nullable Definition replacement(String name) {
        Batch.Definition bound = part.bindingOf(name);
        if (bound == null || (bound.unit().flagsOf(bound.entry()) & SymbolList.HIDDEN) != 0) {
            return null;
        }
        if (!(bound.unit().image() instanceof SharedImage library)) {
            return bound.unit().image() instanceof ObjectImage || bound.unit().image() instanceof StubDefinitions.Slots
                    ? bound
                    : null;
        }
        if (library.binding == SharedObject.Binding.SYSTEM || !concernsObjects(name)) {
            return null;
        }
        try (SharedLibrary loaded =
                library.copy != null ? null : execution.executor().loader().openIfLoaded(library.path())) {
            return loaded != null
                            && loaded.find(name)
                                    == execution.executor().loader().globalAddress(name)
                    ? null
                    : bound;
        }
    }

    /**
     * A guest's shared libraries are bound as {@code System.load} binds them, so their own allocators matter only to
     * objects. An {@code operator delete} alone has to fit the usual {@code operator new}.
     */
    private boolean concernsObjects(String name) {
        if (execution.policy().actsAsExecutable()) {
            return true;
        }
        for (BatchUnit unit : name.startsWith("_Zd") ? List.<BatchUnit>of() : part.units()) {
            for (int entry = 0; unit.image() instanceof ObjectImage && entry < unit.entries(); entry++) {
                Batch.Definition target = unit.targetOf(entry);
                if (target != null
                        && target.unit().image() instanceof SharedImage
                        && (name.startsWith("_Z") ? OPERATORS : ALLOCATOR).contains(unit.nameOf(entry))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static Batch.@Nullable Definition exportedByObject(Batch.Part part, String name) {
        Batch.Definition own = part.bindingOf(name);
        boolean exported = own != null
                && own.unit().image() instanceof ObjectImage
                && (own.unit().flagsOf(own.entry()) & SymbolList.HIDDEN) == 0;
        return exported ? own : null;
    }

    /** What exceptions and type information need of that library does not allocate with its operators. */
    private boolean usesSharedCxxLibrary() {
        for (BatchUnit unit : part.units()) {
            for (int entry = 0; entry < unit.entries(); entry++) {
                String name =
                        (unit.flagsOf(entry) & SymbolList.BINDING) == SymbolList.REFERENCE ? unit.nameOf(entry) : "";
                if (name.startsWith("_Z") && !name.startsWith("_ZTVN10__cxxabiv1") && !name.startsWith("_ZTI")) {
                    Batch.Definition target = unit.targetOf(entry);
                    boolean shared = target == null
                            || (target.unit().image() instanceof SharedImage library
                                    && library.binding == SharedObject.Binding.SYSTEM);
                    if (shared && execution.runtime().find(name, RuntimeUse.FULL, true) != null) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private LinkException refusal(Batch.Definition own, String reason, String hint) {
        String name = own.unit().nameOf(own.entry());
        String message = "cannot replace '" + execution.executor().demangle(name) + "': " + reason;
        return new LinkException(
                List.of(own.unit().origin().problem(Problem.Kind.UNSUPPORTED, name, message, hint)), null);
    }

    /**
     * Makes such a variable of the program's and the C library's one: the library's, with the program's first value.
     */
    void shareLibcVariables(PartLink link) {
        for (Map.Entry<String, Integer> variable :
                execution.runtime().replaceableVariables().entrySet()) {
            String name = variable.getKey();
            Batch.Definition own = exportedByObject(part, name);
            Supply theirs = own == null ? null : execution.runtime().find(name, RuntimeUse.MINIMAL, true);
            if (own != null
                    && theirs != null
                    && own.unit().image() instanceof ObjectImage image
                    && image.part() == link.linked) {
                long size = own.unit().sizeOf(own.entry());
                boolean same = (own.unit().flagsOf(own.entry()) & SymbolList.DATA) != 0 && size == variable.getValue();
                if (same && image.contains(image.addresses[own.entry()])) {
                    long address = image.addresses[own.entry()];
                    link.linked.steps.addFirst(
                            new StartStep(StartStep.Action.COPY, image, address, theirs.address(), size));
                    image.addresses[own.entry()] = theirs.address();
                    own.unit().announceAddress(own.entry(), theirs.address());
                }
            }
        }
    }
}
