package dev.tenon.host.linux;

import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** The public part of glibc's {@code struct link_map}, which is what a handle from {@code dlopen} points to. */
final class LinkMap {
    private static final int L_ADDR = 0;
    private static final int L_NAME = 8;
    private static final int L_LD = 16;
    private static final int L_NEXT = 24;
    private static final int L_PREV = 32;

    private LinkMap() {}

    /** What the loader added to every address in the file. */
    static long bias(LinuxProcess process, long map) {
        return process.getLong(map + L_ADDR);
    }

    static long dynamicSection(LinuxProcess process, long map) {
        return process.getLong(map + L_LD);
    }

    static String name(LinuxProcess process, long map) {
        return process.getString(process.getLong(map + L_NAME));
    }

    /**
     * Changes the name that {@code dladdr} and crash logs give. The loader answers to both from then on. Other threads
     * may be reading the old one, so it is written over, and must be no shorter.
     */
    static void rename(LinuxProcess process, long map, String name) {
        byte[] text = name.getBytes(StandardCharsets.UTF_8);
        process.write(process.getLong(map + L_NAME), Arrays.copyOf(text, text.length + 1));
    }

    /** The next that was loaded, or 0. Only code that the loader has called may walk the list. */
    static long next(LinuxProcess process, long map) {
        return process.getLong(map + L_NEXT);
    }

    static long newest(LinuxProcess process) {
        long map = DlHandle.cLibrary(process).handle();
        while (next(process, map) != 0) {
            map = next(process, map);
        }
        return map;
    }

    /** The newest of this name, or 0. */
    static long named(LinuxProcess process, String name) {
        long map = newest(process);
        while (map != 0 && !name(process, map).equals(name)) {
            map = process.getLong(map + L_PREV);
        }
        return map;
    }
}
