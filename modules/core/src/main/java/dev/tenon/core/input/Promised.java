package dev.tenon.core.input;

import dev.tenon.core.Symbol;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.SymbolList;
import dev.tenon.core.spi.UnitSource;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The names that a {@link UnitSource} has declared, until it has been produced. */
public final class Promised implements Definitions {
    public final UnitSource source;
    public final Set<String> names;

    private final SymbolList symbols = new SymbolList();
    private final String format;
    private final boolean hasInitializer;

    public Promised(UnitSource source, String nativeFormat) {
        this.source = source;
        this.format = source.format().orElse(nativeFormat);
        this.hasInitializer = source.hasInitializer();
        Set<String> declared = new LinkedHashSet<>();
        for (Map.Entry<String, Symbol.Kind> symbol : source.symbols().entrySet()) {
            declared.add(symbol.getKey());
            symbols.add(symbol.getKey(), SymbolList.STRONG | flagOf(symbol.getValue()), 0);
        }
        names = Collections.unmodifiableSet(declared);
    }

    private static int flagOf(Symbol.Kind kind) {
        return switch (kind) {
            case FUNCTION -> SymbolList.FUNCTION;
            case DATA -> SymbolList.DATA;
            case THREAD_LOCAL -> SymbolList.THREAD_LOCAL;
            case INITIALIZER, UNKNOWN -> 0;
        };
    }

    @Override
    public String format() {
        return format;
    }

    @Override
    public SymbolList symbols() {
        return symbols;
    }

    @Override
    public boolean hasInitializer() {
        return hasInitializer;
    }
}
