package dev.tenon.core.symbols;

import dev.tenon.core.link.ObjectPlatform;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that platforms have installed in one library. */
public final class StandardNames implements ObjectPlatform.PerUnitNames {
    private final Map<String, MemorySegment> fixed = new HashMap<>();
    private Map<String, String> perUnit = Map.of();

    @Override
    public void define(String name, MemorySegment address) {
        fixed.put(name, address);
    }

    @Override
    public void definePerUnit(Map<String, String> helpers) {
        perUnit = helpers;
    }

    public @Nullable MemorySegment addressOf(String name) {
        return fixed.get(name);
    }

    /** Null unless the name is made for each unit; then the name of its helper, or an empty string. */
    public @Nullable String helperOf(String name) {
        return perUnit.get(name);
    }
}
