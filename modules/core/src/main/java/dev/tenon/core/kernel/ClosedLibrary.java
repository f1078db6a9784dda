package dev.tenon.core.kernel;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/** Keeps a closed library's place in a link order, which imports refer to by index, without keeping the library. */
enum ClosedLibrary implements SymbolLookup {
    INSTANCE;

    @Override
    public Optional<MemorySegment> find(String name) {
        return Optional.empty();
    }
}
