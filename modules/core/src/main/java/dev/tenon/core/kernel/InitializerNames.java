package dev.tenon.core.kernel;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One library's initializer symbols. Nothing can refer to them, so each is made only when someone asks for it. */
final class InitializerNames {
    private final Map<String, LinkUnit> units = new ConcurrentHashMap<>();

    String nameOf(LinkUnit unit) {
        String name = spell(unit);
        units.put(name, unit);
        if (unit.closed) {
            units.remove(name);
        }
        return name;
    }

    @Nullable
    LinkUnit unitOf(String name) {
        return units.get(name);
    }

    void forget(LinkUnit unit) {
        if (unit.hasInitializer() && !units.isEmpty()) {
            units.remove(spell(unit));
        }
    }

    private static String spell(LinkUnit unit) {
        return unit.name() + "$init$" + unit.serial;
    }
}
