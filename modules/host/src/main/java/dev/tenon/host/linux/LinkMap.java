package dev.tenon.host.linux;

import dev.tenon.host.NativeMemory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The public part of glibc's {@code struct link_map}, which is what a handle from {@code dlopen} points to. */
final class LinkMap {
    /** See {@link dev.tenon.host.DynamicLoader#lock}. */
    static final Object LOCK = new Object();

    private static final int L_ADDR = 0;
    private static final int L_NAME = 8;
    private static final int L_LD = 16;
    private static final int L_NEXT = 24;
    private static final int L_PREV = 32;

    private LinkMap() {}

    /** What the loader added to every address in the file. */
    static long bias(long map) {
        return NativeMemory.getLong(map + L_ADDR);
    }

    static long dynamicSection(long map) {
        return NativeMemory.getLong(map + L_LD);
    }

    static String name(long map) {
        return NativeMemory.getString(NativeMemory.getLong(map + L_NAME));
    }

    /**
     * Changes the name that {@code dladdr} and crash logs give. The loader answers to both from then on. Other threads
     * may be reading the old one, so it is written over, and must be no shorter.
     */
    static void rename(long map, String name) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        NativeMemory.buffer(NativeMemory.getLong(map + L_NAME), text.length + 1L)
                .put(Arrays.copyOf(text, text.length + 1));
    }

    /** The next that was loaded, or 0. Only code that the loader has called may walk the list. */
    static long next(long map) {
        return NativeMemory.getLong(map + L_NEXT);
    }

    static long newest() {
        long map = DlHandle.cLibrary().handle();
        while (next(map) != 0) {
            map = next(map);
        }
        return map;
    }

    /** The newest of this name, or 0. */
    static long named(String name) {
        long map = newest();
        while (map != 0 && !name(map).equals(name)) {
            map = NativeMemory.getLong(map + L_PREV);
        }
        return map;
    }
}
