package dev.tenon.core.symbols;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The units that are in one library. Guarded by the link lock, unless a field says otherwise. */
public final class Units {
    /** Every unit, from its declaration until its memory is freed. */
    public final Set<LinkUnit> all = new LinkedHashSet<>();
    /** The units that are not linked. */
    public final Set<LinkUnit> pending = new LinkedHashSet<>();
    /** Those of them that join the library's next batch even if nothing refers to them. */
    public final Set<LinkUnit> pendingEager = new LinkedHashSet<>();
    /** May be read with no lock. */
    public final List<LinkUnit> sharedLibraries = new CopyOnWriteArrayList<>();

    /** Nothing can refer to an initializer symbol, so each is made only when someone asks for it. Needs no lock. */
    private final Map<String, LinkUnit> byInitializerSymbol = new ConcurrentHashMap<>();

    public String initializerSymbolOf(LinkUnit unit) {
        String name = spell(unit);
        byInitializerSymbol.put(name, unit);
        if (unit.isClosed()) {
            byInitializerSymbol.remove(name);
        }
        return name;
    }

    public @Nullable LinkUnit withInitializerSymbol(String name) {
        return byInitializerSymbol.get(name);
    }

    /** Makes a closed unit one that nothing more can come to need. */
    public void retire(LinkUnit unit) {
        pending.remove(unit);
        pendingEager.remove(unit);
        if (unit.hasInitializer() && !byInitializerSymbol.isEmpty()) {
            byInitializerSymbol.remove(spell(unit));
        }
        if (unit.isSharedLibrary()) {
            sharedLibraries.remove(unit);
        }
    }

    private static String spell(LinkUnit unit) {
        return unit.name() + "$init$" + unit.serial;
    }
}
