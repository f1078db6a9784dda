package dev.tenon.core.kernel;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.SymbolList;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers questions about a library without linking anything. */
final class Listing {
    private final SessionLibrary library;
    private final SymbolTable table;

    Listing(SessionLibrary library) {
        this.library = library;
        this.table = library.table;
    }

    /** Does not wait for a link, so that a link can be watched. */
    Optional<SymbolState> state(String name) {
        LinkUnit unit;
        synchronized (table) {
            int id = table.names.find(name);
            unit = library.exports(id) ? table.definer(id) : library.initializers.unitOf(name);
            if (unit == null && !library.exports(id)) {
                return Optional.empty();
            }
        }
        return Optional.of(stateOf(name, unit));
    }

    private SymbolState stateOf(String name, @Nullable LinkUnit unit) {
        LinkUnit real = unit != null && unit.standsFor instanceof LazyBody lazy ? lazy.body : unit;
        SymbolState state = real == null ? SymbolState.NEVER_SEARCHED : real.visibleState();
        return state == SymbolState.NEVER_SEARCHED && library.lookups().hasFailed(name) ? SymbolState.FAILED : state;
    }

    List<Symbol> symbols() {
        library.session.lockToRead();
        try {
            library.checkOpen();
            List<Symbol> symbols = new ArrayList<>();
            for (int id = 0; id < table.names.limit(); id++) {
                if (library.exports(id)) {
                    symbols.add(describe(id));
                }
            }
            for (LinkUnit unit : library.units.all) {
                if (unit.hasInitializer() && !unit.closed) {
                    String name = library.initializers.nameOf(unit);
                    symbols.add(new Symbol(name, Symbol.Kind.INITIALIZER, 0, stateOf(name, unit), unit.name()));
                }
            }
            return List.copyOf(symbols);
        } finally {
            library.session.unlock();
        }
    }

    private Symbol describe(int id) {
        String name = table.names.get(id);
        LinkUnit unit = table.definer(id);
        if (unit == null) {
            String archive =
                    Objects.requireNonNull(table.firstOffer(id)).archive.origin.toString();
            return new Symbol(name, Symbol.Kind.UNKNOWN, 0, stateOf(name, null), archive);
        }
        int entry = table.definerEntry(id);
        return new Symbol(
                name, SymbolList.kindOf(unit.flags[entry]), unit.sizes[entry], stateOf(name, unit), unit.name());
    }

    Optional<Symbol> symbolAt(long address) {
        library.session.lockToRead();
        try {
            library.checkOpen();
            for (LinkUnit unit : library.units.all) {
                int entry = unit.isLinked() && !unit.dying ? unit.entryAt(address) : -1;
                if (entry >= 0) {
                    return Optional.of(describe(unit.ids[entry]));
                }
            }
            return Optional.empty();
        } finally {
            library.session.unlock();
        }
    }

    MemoryUse memory() {
        library.session.lockToRead();
        try {
            library.checkOpen();
            long code = 0;
            long constants = 0;
            long data = 0;
            for (LinkUnit unit : library.units.all) {
                MemoryUse use = unit.isLinked() ? unit.linkedImage().memory() : MemoryUse.NONE;
                code += use.code();
                constants += use.constants();
                data += use.data();
            }
            return new MemoryUse(code, constants, data);
        } finally {
            library.session.unlock();
        }
    }
}
