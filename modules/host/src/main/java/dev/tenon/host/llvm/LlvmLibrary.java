package dev.tenon.host.llvm;

import dev.tenon.stubs.llvm.LlvmSymbols;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The one libLLVM of this process. It is loaded locally, so linked code never binds to it, and is never unloaded. */
public final class LlvmLibrary {
    /** LLVMGetVersion came only in 16. */
    private static final String NEW_IN_OLDEST_VERSION = "LLVMGetAggregateElement";

    private static final List<String> TARGETS = List.of("X86", "AArch64");
    private static final List<String> TARGET_PARTS =
            List.of("TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser");

    private static @Nullable File loaded;
    private static SymbolLookup names = _ -> Optional.empty();

    private LlvmLibrary() {}

    /** Loads a file that {@link LlvmInstallation} found, unless that was done before. */
    public static synchronized void load(File file) throws LlvmException {
        if (!file.equals(loaded)) {
            bind(file);
        }
        Enumerators.learn();
    }

    private static void bind(File file) throws LlvmException {
        if (loaded != null) {
            throw new LlvmException("cannot use " + file + ", since this process already compiles with " + loaded);
        }
        SymbolLookup library = open(file);
        if (library.find(NEW_IN_OLDEST_VERSION).isEmpty()) {
            throw new LlvmException(file + " is too old, or is not libLLVM\n" + LlvmInstallation.ADVICE);
        }
        registerTargets(library);
        LlvmSymbols.set(library);
        loaded = file;
        names = library;
    }

    static synchronized File file() {
        return Objects.requireNonNull(loaded);
    }

    /** Zero if this libLLVM has no such name. */
    static synchronized long addressOf(String name) {
        return names.find(name).orElse(MemorySegment.NULL).address();
    }

    /** The address of a C++ function, whose name differs between versions if its parameters do. */
    static long require(String... spellings) throws LlvmException {
        for (String name : spellings) {
            if (addressOf(name) != 0) {
                return addressOf(name);
            }
        }
        throw new LlvmException(file() + " lacks " + spellings[0] + ", which pass plugins and LLVM's options need");
    }

    static int majorVersion() {
        long getVersion = addressOf("LLVMGetVersion");
        if (getVersion == 0) {
            return LlvmInstallation.OLDEST_VERSION;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment major = arena.allocate(ValueLayout.JAVA_INT);
            Functions.call(getVersion, major.address());
            return major.get(ValueLayout.JAVA_INT, 0);
        }
    }

    private static SymbolLookup open(File file) throws LlvmException {
        try {
            return SymbolLookup.libraryLookup(file.toPath(), Arena.global());
        } catch (IllegalArgumentException _) {
            throw new LlvmException("cannot load " + file + "\n" + LlvmInstallation.ADVICE);
        }
    }

    /** Which targets a libLLVM has depends on how it was built, so these functions have no bindings. */
    private static void registerTargets(SymbolLookup library) {
        MethodHandle call = Linker.nativeLinker().downcallHandle(FunctionDescriptor.ofVoid());
        for (String target : TARGETS) {
            for (String part : TARGET_PARTS) {
                Optional<MemorySegment> function = library.find("LLVMInitialize" + target + part);
                try {
                    if (function.isPresent()) {
                        call.invokeExact(function.get());
                    }
                } catch (Throwable e) {
                    throw new IllegalStateException("cannot register LLVM's target " + target, e);
                }
            }
        }
    }
}
