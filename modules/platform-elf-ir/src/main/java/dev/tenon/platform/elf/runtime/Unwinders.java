package dev.tenon.platform.elf.runtime;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Batch;
import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.SymbolList;
import dev.tenon.host.Arrival;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import dev.tenon.jitlink.exec.Execution;
import dev.tenon.jitlink.layout.ObjectImage;
import dev.tenon.platform.elf.read.SharedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each exception with one unwinder. A personality routine asks the unwinder that it is bound to about the context
 * of the one that is running, so all code that an exception passes must be bound to the same. A program has one scope,
 * which sees to that. A guest's C++ runtime serves the whole process, so the guest follows that runtime's choice.
 */
final class Unwinders {
    static final String PREFIX = "_Unwind_";

    private static final String OF_GCC = "libgcc_s.so.1";
    private static final String RESUME = "_Unwind_Resume";

    private Unwinders() {}

    private static boolean isAnother(String soname) {
        return soname.startsWith("libunwind.so");
    }

    /** The library that must supply the unwinder's names to a load; null if there is no choice. */
    static @Nullable String chooseFor(Execution execution, List<SharedImage> images, List<Arrival> arrivals) {
        List<String> sonames = new ArrayList<>();
        for (SharedImage image : images) {
            sonames.add(image.soname);
            sonames.addAll(((SharedObject) image.unit.definitions()).dependentLibraries());
        }
        for (Arrival arrival : arrivals) {
            sonames.add(arrival.soname());
        }
        boolean hasAnother = false;
        for (String soname : sonames) {
            if (isLlvmRuntime(soname)) {
                return execution.runtime().unwinderOfLlvmRuntime().orElse(OF_GCC);
            }
            hasAnother |= isAnother(soname);
        }
        return hasAnother ? OF_GCC : null;
    }

    /** Has a guest's libraries and objects use this unwinder, even if its line has another. */
    static void putFirst(Execution execution, String unwinder, List<SharedImage> images, SequencedSet<String> paths) {
        SharedLibrary chosen = execution.executor().loader().open(unwinder);
        paths.addFirst(unwinder);
        for (SharedImage image : images) {
            image.supplanter = isAnother(image.soname) ? chosen : null;
        }
    }

    private static boolean isLlvmRuntime(String soname) {
        return soname.startsWith("libc++.so") || soname.startsWith("libc++abi.so");
    }

    /** Refuses a guest's objects that would resume through another unwinder than their shared C++ runtime's. */
    static void check(Execution execution, Batch.Part part) {
        Batch.Definition personality = part.bindingOf("__gxx_personality_v0");
        Batch.Definition resume = part.bindingOf(RESUME);
        SharedImage runtime =
                personality != null && personality.unit().image() instanceof SharedImage shared ? shared : null;
        if (resume != null && resume.unit().image() instanceof ObjectImage) {
            boolean isLibstdcxx =
                    personality == null || (runtime != null && runtime.binding == SharedObject.Binding.SYSTEM);
            if (isLibstdcxx && part.bindingOf("__unw_step") != null) {
                refuseUsers(
                        part,
                        "it has LLVM's unwinder linked in, and libstdc++.so, which is shared with other code, has libgcc's",
                        "hint: leave libunwind.a out, or link libstdc++.a too");
            }
        } else if (runtime != null
                && isLlvmRuntime(runtime.soname)
                && !(resume != null && resume.unit().image() instanceof SharedImage named && isAnother(named.soname))) {
            String other = execution.runtime().unwinderOfLlvmRuntime().orElse(null);
            if (other != null) {
                refuseUsers(
                        part,
                        "it would get libgcc's unwinder, and other code has loaded " + runtime.soname + " with LLVM's",
                        "hint: add " + other + " to this library");
            }
        }
    }

    private static void refuseUsers(Batch.Part part, String reason, String hint) {
        for (BatchUnit unit : part.units()) {
            for (int entry = 0; unit.image() instanceof ObjectImage && entry < unit.entries(); entry++) {
                if (!SymbolList.isDefinition(unit.flagsOf(entry))
                        && unit.nameOf(entry).equals("__gxx_personality_v0")) {
                    String message = "its exceptions would meet two unwinders: " + reason;
                    throw new LinkException(
                            List.of(unit.origin().problem(Problem.Kind.UNSUPPORTED, RESUME, message, hint)), null);
                }
            }
        }
    }
}
