package dev.tenon.stubs.llvm;

import java.lang.foreign.SymbolLookup;
import org.jspecify.annotations.Nullable;

/** Tells the generated bindings which libLLVM they call. It must be set before the first call, and holds for good. */
public final class LlvmSymbols {
    private static volatile @Nullable SymbolLookup library;

    private LlvmSymbols() {}

    public static void set(SymbolLookup loaded) {
        library = loaded;
    }

    static SymbolLookup lookup() {
        SymbolLookup loaded = library;
        if (loaded == null) {
            throw new IllegalStateException("libLLVM is not loaded");
        }
        return loaded;
    }
}
