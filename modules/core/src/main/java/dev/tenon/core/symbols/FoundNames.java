package dev.tenon.core.symbols;

import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Names that are Initialized and have been found: all that a repeated lookup touches. A name lies beside its answer,
 * which spares a miss of the cache and so a quarter of a {@code ConcurrentHashMap}'s time.
 *
 * <p>Reading takes no lock. A slot never gets a second name and an answer is immutable, so a reader that races with a
 * change gets the old answer, the new one, or none.
 */
public final class FoundNames {
    private static final int SLOTS_PER_NAME = 3;
    private static final int GOLDEN_RATIO = 0x9e3779b9;

    /** Pairs of a name and its answer, which is null once removed. Written again after each change, to publish it. */
    private volatile @Nullable Object[] slots = new Object[8];

    /** The slots that have a name. */
    private int taken;

    /** Null if the name has yet to be looked up; an empty answer would mean that there is no such name. */
    @SuppressWarnings({"unchecked", "NullableOptional"})
    public @Nullable Optional<MemorySegment> get(String name) {
        @Nullable Object[] table = slots;
        int at = indexOf(table, name);
        return at < 0 ? null : (Optional<MemorySegment>) table[at + 1];
    }

    /** Says whether the name had no answer. */
    public synchronized boolean putIfAbsent(String name, Optional<MemorySegment> answer) {
        @Nullable Object[] table = 2L * SLOTS_PER_NAME * taken < slots.length ? slots : rebuilt();
        boolean absent = put(table, name, answer);
        slots = table;
        return absent;
    }

    public synchronized void remove(String name) {
        @Nullable Object[] table = slots;
        int at = indexOf(table, name);
        if (at >= 0) {
            table[at + 1] = null;
            slots = table;
        }
    }

    private boolean put(@Nullable Object[] table, String name, Object answer) {
        int at = indexOf(table, name);
        if (at < 0) {
            at = ~at;
            table[at] = name;
            taken++;
        } else if (table[at + 1] != null) {
            return false;
        }
        table[at + 1] = answer;
        return true;
    }

    /** Has only the names with answers, and room for half as many again at least. */
    private @Nullable Object[] rebuilt() {
        @Nullable Object[] old = slots;
        int answers = 0;
        for (int at = 1; at < old.length; at += 2) {
            answers += old[at] == null ? 0 : 1;
        }
        @Nullable Object[] table = new Object[Integer.highestOneBit(3 * SLOTS_PER_NAME * (answers + 1)) * 2];
        taken = 0;
        for (int at = 0; at < old.length; at += 2) {
            Object answer = old[at + 1];
            if (answer != null && old[at] instanceof String name) {
                put(table, name, answer);
            }
        }
        return table;
    }

    /** Where the name is, or the complement of the free place where it belongs. */
    private static int indexOf(@Nullable Object[] table, String name) {
        int hash = name.hashCode();
        int mask = table.length - 2;
        for (int at = (hash * GOLDEN_RATIO) >>> Integer.numberOfLeadingZeros(mask); ; at += 2) {
            if (!(table[at & mask] instanceof String there)) {
                return ~(at & mask);
            } else if (there.hashCode() == hash && there.equals(name)) {
                return at & mask;
            }
        }
    }
}
