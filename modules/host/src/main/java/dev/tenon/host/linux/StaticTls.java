package dev.tenon.host.linux;

import dev.tenon.host.Alignment;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Uses static TLS again. glibc hands it out like a stack, and loses a block that is closed below another. Only glibc can
 * write a block's first values for every thread, and it does so for a library that it is loading. So a library is given
 * its offset in a hole before glibc picks one, and a <i>probe</i>, a synthetic DSO with one byte of static TLS, poses
 * as its block for a moment. A probe that poses as the topmost hole takes that along when it closes.
 *
 * <p>This needs seven private words of a {@code link_map}. They are found by their values, and nothing is placed until a
 * probe has shown that glibc heeds them. Holes are not remembered: they are what the loader's list leaves free. All of
 * this needs the process's loader lock.
 */
final class StaticTls {
    // From l_tls_initimage on.
    private static final int IMAGE = 0;
    private static final int IMAGE_SIZE = 8;
    private static final int BLOCK_SIZE = 16;
    private static final int ALIGNMENT = 24;
    private static final int FIRST_BYTE = 32;
    private static final int OFFSET = 40;
    private static final int MODULE = 48;

    /** The words begin between these offsets: at 1128 in AArch64's 2.41, the furthest so far. Its name follows a link_map. */
    private static final int SEARCH_FROM = 600;

    private static final int SEARCH_TO = 1216;
    private static final byte PROBE_VALUE = 0x3c;
    private static final byte TEST_VALUE = 0x5a;

    /** On x86-64 a block's offset is its distance below the thread pointer, and so that of its far end. */
    private static final boolean GROWS_DOWN = LinuxMachine.OWN.name.equals("x86_64");

    /** What glibc aligns every thread's static TLS to. */
    private static final int MAX_ALIGNMENT = GROWS_DOWN ? 64 : 16;

    private final LinuxProcess process;
    private long debugInterface;
    private int words;
    private boolean canPlace;
    private boolean hasHoles;

    /** The start of the lowest block that Tenon has had. What lies below may be reserved in other ways. */
    private long floor = Long.MAX_VALUE;

    private StaticTls(LinuxProcess process) {
        this.process = process;
    }

    static StaticTls in(LinuxProcess process) {
        StaticTls known = process.attached(StaticTls.class);
        return known != null ? known : process.attach(StaticTls.class, new StaticTls(process));
    }

    /** Whether a library that is about to be loaded should be {@linkplain #place placed}. */
    boolean hasHoles() {
        return hasHoles && canPlace && !hasOtherNamespaces();
    }

    /** Their libraries are on other lists, and their blocks would look like holes. */
    private boolean hasOtherNamespaces() {
        if (debugInterface == 0) {
            // From 2.35 on, which brought this function, glibc tells debuggers of them. Before, each has its own libc.
            debugInterface = DlHandle.globalScope(process).find("_dl_find_object") == 0
                    ? -1
                    : DlHandle.globalScope(process).find("_r_debug");
        }
        return debugInterface > 0
                ? (int) process.getLong(debugInterface) > 1 // r_version
                : new AddressSpace(process).copiesOfCLibrary() > 1;
    }

    /**
     * Puts a library that has yet to be relocated in the first hole that fits, and says whether there was one. It must
     * then be {@linkplain #fill filled}. The loader must be calling.
     */
    boolean place(long map) {
        long size = get(map, BLOCK_SIZE);
        long alignment = Math.max(1, get(map, ALIGNMENT));
        if (size == 0 || get(map, OFFSET) > 0 || get(map, FIRST_BYTE) != 0 || alignment > MAX_ALIGNMENT) {
            return false;
        }
        long free = floor;
        for (Map.Entry<Long, Long> block : blocks().entrySet()) {
            long start =
                    GROWS_DOWN ? Alignment.roundUp(free + size, alignment) - size : Alignment.roundUp(free, alignment);
            if (start + size <= block.getKey()) {
                setBlock(map, start, size);
                return true;
            }
            free = Math.max(free, block.getValue());
        }
        return false;
    }

    /** Gives every thread the first values of a library that has been placed and relocated. */
    void fill(long map) throws DlHandle.Refusal {
        new Probe(map).load();
    }

    /** Runs what unloads a library that may have static TLS, and gives back what can be. */
    void unload(long map, Runnable close) {
        if (words == 0) {
            probeIfPossible();
        }
        boolean hasBlock = words != 0 && get(map, BLOCK_SIZE) != 0 && get(map, OFFSET) > 0;
        floor = hasBlock ? Math.min(floor, start(map)) : floor;
        close.run();
        if (hasBlock) {
            probeIfPossible();
        }
    }

    private void probeIfPossible() {
        try {
            new Probe(0).load();
        } catch (DlHandle.Refusal | RuntimeException | OutOfMemoryError _) {
            hasHoles = true; // A close must not fail for this. The next one looks again.
        }
    }

    /** Where a {@code link_map} has its block's number, given one with a known block; or 0. Needs no lock. */
    int offsetOfModule(long map, long image, long size, long module) {
        for (int at = SEARCH_FROM; at <= SEARCH_TO; at += Long.BYTES) {
            if (process.getLong(map + at + IMAGE) == image
                    && process.getLong(map + at + BLOCK_SIZE) == size
                    && process.getLong(map + at + MODULE) == module) {
                return at + MODULE;
            }
        }
        return 0;
    }

    /** The end of each block that is in use, by its start. */
    private NavigableMap<Long, Long> blocks() {
        TreeMap<Long, Long> blocks = new TreeMap<>();
        for (long map = DlHandle.cLibrary(process).handle(); map != 0; map = LinkMap.next(process, map)) {
            if (get(map, BLOCK_SIZE) != 0 && get(map, OFFSET) > 0) {
                blocks.put(start(map), end(map));
            }
        }
        return blocks;
    }

    private long start(long map) {
        return GROWS_DOWN ? get(map, OFFSET) - get(map, BLOCK_SIZE) : get(map, OFFSET);
    }

    private long end(long map) {
        return start(map) + get(map, BLOCK_SIZE);
    }

    private void setBlock(long map, long start, long size) {
        set(map, BLOCK_SIZE, size);
        set(map, OFFSET, GROWS_DOWN ? start + size : start);
        if (!GROWS_DOWN) {
            set(map, FIRST_BYTE, start); // There it is how far a close may go back.
        }
    }

    private long get(long map, int word) {
        return process.getLong(map + words + word);
    }

    private void set(long map, int word, long value) {
        process.putLong(map + words + word, value);
    }

    /** Poses as a library's block, or else as its own with another value, which tests that glibc goes along. */
    private final class Probe {
        private final long posesAs;
        private final SyntheticDsoWriter writer = new SyntheticDsoWriter();
        private long testImage;
        private long map;
        private long ownStart;
        private boolean hasOtherNamespaces;

        Probe(long posesAs) {
            this.posesAs = posesAs;
        }

        void load() throws DlHandle.Refusal {
            hasOtherNamespaces = hasOtherNamespaces();
            LoaderCallback pose = new LoaderCallback() {
                @Override
                void run() {
                    pose();
                }
            };
            LoaderCallback finish = new LoaderCallback() {
                @Override
                void run() {
                    finish();
                }
            };
            try (Arena arena = process.confinedArena()) {
                testImage =
                        arena.allocateFrom(ValueLayout.JAVA_BYTE, TEST_VALUE).address();
                int block = writer.threadLocalBlock("__tenon_probe", ByteBuffer.wrap(new byte[] {PROBE_VALUE}), 1, 1);
                writer.ask(LinuxMachine.OWN.tlsFixedOffset, block);
                writer.callWhileRelocating(pose.address(process, arena));
                writer.callFirst(finish.address(process, arena));
                SyntheticDso.load(process, writer, "probe").close();
            }
            pose.throwIfFailed();
            finish.throwIfFailed();
        }

        /** The probe has its byte at the top, and glibc has yet to write it. */
        private void pose() {
            long found = LinkMap.newest(process);
            words = words == 0 ? findWords(found) : words;
            if (words == 0) {
                return;
            }
            map = found;
            ownStart = start(map);
            set(map, IMAGE, posesAs == 0 ? testImage : get(posesAs, IMAGE));
            if (posesAs != 0) {
                setBlock(map, start(posesAs), get(posesAs, BLOCK_SIZE));
                set(map, IMAGE_SIZE, get(posesAs, IMAGE_SIZE));
            }
        }

        private int findWords(long map) {
            for (int at = SEARCH_FROM; at <= SEARCH_TO; at += Long.BYTES) {
                long image = process.getLong(map + at + IMAGE);
                if (image > LinkMap.dynamicSection(process, map)
                        && image < LinkMap.bias(process, map) + Syscalls.PAGE
                        && process.getLong(map + at + IMAGE_SIZE) == 1
                        && process.getLong(map + at + BLOCK_SIZE) == 1
                        && process.getLong(map + at + ALIGNMENT) == 1
                        && process.getLong(map + at + OFFSET) > 0
                        && process.read(image, 1)[0] == PROBE_VALUE) {
                    return at;
                }
            }
            return 0;
        }

        /** Every thread has been written to. The probe now stretches from its own byte down to the highest block. */
        private void finish() {
            if (map == 0) {
                return;
            }
            set(map, IMAGE_SIZE, 0);
            setBlock(map, ownStart, 1);
            canPlace = posesAs != 0 || ownValue() == TEST_VALUE;
            long free = floor;
            hasHoles = false;
            for (Map.Entry<Long, Long> block : blocks().headMap(ownStart).entrySet()) {
                hasHoles |= block.getKey() > free;
                free = Math.max(free, block.getValue());
            }
            if (free < ownStart && !hasOtherNamespaces) {
                setBlock(map, free, ownStart + 1 - free);
            }
        }

        private byte ownValue() {
            try (Arena arena = process.confinedArena()) {
                long variable = arena.allocateFrom(ValueLayout.JAVA_LONG, get(map, MODULE), 0)
                        .address();
                long address = process.call(DlHandle.globalScope(process).find("__tls_get_addr"), variable);
                return process.read(address, 1)[0];
            }
        }
    }
}
