package dev.tenon.core.kernel;

import dev.tenon.core.link.Archive;
import dev.tenon.core.link.Origin;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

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
    final long[] members;
    /** The entries whose name has been referred to since the archive was last searched. */
    final BitSet wanted = new BitSet();

    final Map<Long, LinkUnit> extracted = new HashMap<>();
    /** Whether the search has been past this archive once, so that members now come at the end of its group. */
    boolean searched;
    /** For lld's orders: its rank among the archives that are open, or 0, and how far its index has been entered. */
    int openedAs;

    int offeredEntries;

    /** The places on the link line that a group covers. An input outside any group has one of its own. */
    static final class Span {
        final long first;
        long last;

        Span(long position) {
            first = position;
            last = position;
        }
    }

    ArchiveInput(AddedInput input, Origin origin, Archive archive, Span span, int[] ids, long[] members) {
        this.input = input;
        this.origin = origin;
        this.archive = archive;
        this.position = span.last;
        this.span = span;
        this.ids = ids;
        this.members = members;
    }
}
