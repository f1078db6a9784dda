package dev.tenon.core.session;

import dev.tenon.core.MemoryUse;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.symbols.Explainer;
import dev.tenon.core.symbols.Indirection;
import dev.tenon.core.symbols.LinkUnit;
import dev.tenon.core.symbols.Namespace;
import dev.tenon.core.symbols.SymbolTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers questions about a library without linking anything. */
final class Listing {
    private final Namespace library;
    private final SymbolTable table;

    Listing(Namespace library) {
        this.library = library;
        this.table = library.table;
    }

    /** Does not wait for a link, so that a link can be watched. */
    Optional<SymbolState> state(String name) {
        library.checkOpen();
        LinkUnit unit;
        synchronized (table) {
            int id = library.exportedId(name);
            unit = library.exports(id) ? table.definer(id) : library.units.withInitializerSymbol(name);
            if (unit == null ? !library.exports(id) : unit.closeUnderWay() != null) {
                return Optional.empty();
            }
        }
        return Optional.of(stateOf(name, unit));
    }

    private SymbolState stateOf(String name, @Nullable LinkUnit unit) {
        Indirection stubs = unit == null ? null : unit.standsFor();
        LinkUnit deferred = stubs == null ? null : stubs.deferredBody();
        LinkUnit real = deferred != null ? deferred : unit;
        SymbolState state = real == null ? SymbolState.NEVER_SEARCHED : real.visibleState();
        boolean failed =
                state == SymbolState.NEVER_SEARCHED && library.failed.contains(name, library.session.inputsVersion());
        return failed ? SymbolState.FAILED : state;
    }

    List<Symbol> symbols() {
        library.lock.lockOrStartOver();
        try {
            library.checkOpen();
            List<Symbol> symbols = new ArrayList<>();
            for (int id = 0; id < table.limit(); id++) {
                LinkUnit definer = table.definer(id);
                if (library.exports(id) && (definer == null || definer.closeUnderWay() == null)) {
                    symbols.add(describe(id));
                }
            }
            for (LinkUnit unit : library.units.all) {
                if (unit.hasInitializer() && unit.isOpen()) {
                    String name = library.units.initializerSymbolOf(unit);
                    symbols.add(new Symbol(name, Symbol.Kind.INITIALIZER, 0, stateOf(name, unit), unit.name()));
                }
            }
            return List.copyOf(symbols);
        } finally {
            library.lock.unlock();
        }
    }

    private Symbol describe(int id) {
        LinkUnit unit = table.definer(id);
        if (unit != null) {
            return describe(unit, table.definerEntry(id));
        }
        String name = table.names.get(id);
        return new Symbol(name, Symbol.Kind.UNKNOWN, 0, stateOf(name, null), Explainer.definerName(library, id));
    }

    private Symbol describe(LinkUnit unit, int entry) {
        String name = unit.nameOf(entry);
        return new Symbol(
                name, SymbolList.kindOf(unit.flags()[entry]), unit.sizeOf(entry), stateOf(name, unit), unit.name());
    }

    Optional<Symbol> symbolAt(long address) {
        library.lock.lockOrStartOver();
        try {
            library.checkOpen();
            for (LinkUnit unit : library.units.all) {
                int entry = unit.isLinked() && !unit.isDying() ? unit.entryAt(address) : -1;
                if (entry >= 0) {
                    return Optional.of(describe(unit, entry));
                }
            }
            return Optional.empty();
        } finally {
            library.lock.unlock();
        }
    }

    MemoryUse memory() {
        library.lock.lockOrStartOver();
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
            library.lock.unlock();
        }
    }
}
