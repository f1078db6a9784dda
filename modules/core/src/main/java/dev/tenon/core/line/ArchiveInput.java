package dev.tenon.core.line;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Input;
import dev.tenon.core.link.Names;
import dev.tenon.core.link.Origin;
import dev.tenon.core.symbols.AddedInput;
import dev.tenon.core.symbols.LinkUnit;
import java.util.Arrays;
import java.util.BitSet;
import org.jspecify.annotations.Nullable;

/** An archive at its place on a library's link line. */
final class ArchiveInput {
    /** The position of an archive that an input asked for: only those that name it, or that look back, search it. */
    static final long OFF_LINE = 0;

    final AddedInput input;
    final Origin origin;
    final Archive archive;
    final long position;
    final Span span;

    // By entry of the index.
    final int[] ids;
    /** The number of the entry's member. */
    final int[] members;

    // By member.
    private final long[] keys;
    final @Nullable LinkUnit[] extracted;

    /** The entries whose name has been referred to since the archive was last searched. */
    final BitSet wanted = new BitSet();

    /** Whether the search has been past this archive once, so that members now come at the end of its group. */
    boolean searched;
    /** For lld's orders: its rank among the archives that are open, or 0, and how far its index has been entered. */
    int openedAs;

    int offeredEntries;

    /** How many entries of its index are in the library's table. */
    int entered;

    /** Whether an earlier link has searched it, and has left its members and the numbers of their names. */
    boolean isKnown;

    /** Null unless a search is taking members now. */
    @Nullable
    ReadAhead readAhead;

    /** The places on the link line that a group covers. An input outside any group has one of its own. */
    static final class Span {
        final long first;
        long last;

        Span(long position) {
            first = position;
            last = position;
        }
    }

    ArchiveInput(AddedInput input, Origin origin, Archive archive, Span span, int[] ids, Archive.Index index) {
        this.input = input;
        this.origin = origin;
        this.archive = archive;
        this.position = span.last;
        this.span = span;
        this.ids = ids;
        members = new int[ids.length];
        keys = numberMembers(index.members(), members);
        extracted = new LinkUnit[keys.length];
    }

    /** Gives each entry its member's number, in the order of first mention, and returns the members' keys. */
    private static long[] numberMembers(long[] keysByEntry, int[] numbers) {
        long[] keys = new long[16];
        int[] slots = new int[Integer.highestOneBit(numbers.length + numbers.length / 2 + 1) * 2];
        int count = 0;
        for (int entry = 0; entry < numbers.length; entry++) {
            long key = keysByEntry[entry];
            if (entry > 0 && key == keysByEntry[entry - 1]) {
                numbers[entry] = numbers[entry - 1];
                continue;
            }
            int slot = Names.spread(key) & (slots.length - 1);
            while (slots[slot] != 0 && keys[slots[slot] - 1] != key) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (slots[slot] == 0) {
                keys = count < keys.length ? keys : Arrays.copyOf(keys, 4 * count);
                keys[count] = key;
                slots[slot] = ++count;
            }
            numbers[entry] = slots[slot] - 1;
        }
        return Arrays.copyOf(keys, count);
    }

    Input member(int number) {
        return archive.member(keys[number]);
    }
}
