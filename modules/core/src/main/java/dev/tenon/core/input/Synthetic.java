package dev.tenon.core.input;

import static dev.tenon.core.link.SymbolList.OVERRIDE;
import static dev.tenon.core.link.SymbolList.REFERENCE;
import static dev.tenon.core.link.SymbolList.STRONG;
import static dev.tenon.core.link.SymbolList.WEAK;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.core.link.Definitions;
import dev.tenon.core.link.Image;
import dev.tenon.core.link.SymbolList;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Definitions that have no bytes, and so need no linker. */
public abstract class Synthetic implements Definitions {
    final SymbolList symbols = new SymbolList();

    /** What the unit becomes when it is linked. */
    public abstract Image imageFor(BatchUnit unit);

    /** Its unit has been linked, so its addresses are final. */
    public void markLinked() {}

    @Override
    public String format() {
        return "";
    }

    @Override
    public SymbolList symbols() {
        return symbols;
    }

    public static Synthetic addresses(Map<String, MemorySegment> addresses) {
        return new Addresses(addresses, STRONG);
    }

    /** Holds the place of a member that could not be read. It is never linked. */
    public static Synthetic standIn(String name) {
        return new Addresses(Map.of(name, MemorySegment.NULL), WEAK);
    }

    public static final class Addresses extends Synthetic implements Image {
        private final List<MemorySegment> segments = new ArrayList<>();

        private Addresses(Map<String, MemorySegment> addresses, int binding) {
            for (Map.Entry<String, MemorySegment> entry : addresses.entrySet()) {
                MemorySegment segment = entry.getValue();
                if (!segment.isNative()) {
                    throw new IllegalArgumentException("'" + entry.getKey() + "' is a heap segment, with no address");
                }
                symbols.add(entry.getKey(), binding, segment.byteSize());
                segments.add(segment);
            }
        }

        @Override
        public Image imageFor(BatchUnit unit) {
            return this;
        }

        public List<MemorySegment> segments() {
            return segments;
        }

        @Override
        public long addressOf(int entry) {
            return segments.get(entry).address();
        }

        @Override
        public boolean contains(long address) {
            for (MemorySegment segment : segments) {
                if (address >= segment.address() && address - segment.address() < Math.max(1, segment.byteSize())) {
                    return true;
                }
            }
            return false;
        }
    }

    /** A reference, and nothing else. As with {@code -u}, the format says whether the name may stay undefined. */
    public static final class Requirement extends Synthetic implements Image {
        public Requirement(String name) {
            symbols.add(name, REFERENCE, 0);
        }

        @Override
        public boolean isEager() {
            return true;
        }

        @Override
        public Image imageFor(BatchUnit unit) {
            return this;
        }

        @Override
        public long addressOf(int entry) {
            return BatchUnit.UNDEFINED;
        }
    }

    /** A name for another name's address plus an offset. */
    public static final class Alias extends Synthetic {
        public static final int TARGET = 1;

        /** One lock for all aliases, since two threads may relocate, and follow a ring from both ends. */
        private static final Object FOLLOWING = new Object();

        private final long offset;
        private volatile boolean linked;

        public Alias(String name, String target, long offset) {
            this.offset = offset;
            symbols.add(name, OVERRIDE, 0);
            symbols.add(target, REFERENCE, 0);
        }

        @Override
        public void markLinked() {
            linked = true;
        }

        @Override
        public Image imageFor(BatchUnit unit) {
            return new Image() {
                private volatile long address = BatchUnit.UNDEFINED;
                private boolean following;

                @Override
                public long addressOf(int entry) {
                    synchronized (FOLLOWING) {
                        return follow();
                    }
                }

                private long follow() {
                    // Until the unit is linked its target may move, and a ring of aliases has no address at all.
                    if (!linked && !following) {
                        following = true;
                        try {
                            long target = unit.addressOf(TARGET);
                            address = BatchUnit.isAddress(target) ? target + offset : BatchUnit.UNDEFINED;
                        } finally {
                            following = false;
                        }
                    }
                    return address;
                }
            };
        }
    }
}
