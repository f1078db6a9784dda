package dev.tenon.platform.elf.link;

import dev.tenon.jitlink.Layout;
import dev.tenon.platform.elf.read.Elf;
import dev.tenon.platform.elf.read.SectionRole;
import java.util.ArrayList;
import java.util.List;

/** Sections from several objects that must lie side by side: an array of initializers, or an enumerated section. */
final class GatheredSection {
    private static final int UNPRIORITIZED = Integer.MAX_VALUE;
    private static final int MAX_PRIORITY = 65535;

    final List<Piece> pieces = new ArrayList<>();
    int stream;
    long start;
    long end;

    /**
     * One object's contribution. GNU ld sorts those with a priority by it, then by name, and puts the others last.
     *
     * @param reversed whether it is an old-style list, which runs from its end
     */
    record Piece(PlacedObject owner, int section, String name, int priority, boolean reversed)
            implements Comparable<Piece> {
        @Override
        public int compareTo(Piece other) {
            if (priority != other.priority) {
                return Integer.compare(priority, other.priority);
            }
            return priority == UNPRIORITIZED ? 0 : name.compareTo(other.name);
        }
    }

    void add(PlacedObject owner, int section) {
        String name = owner.sections.name(section);
        boolean array = owner.object.role(section) != SectionRole.ENUMERATED;
        boolean reversed = array && (name.startsWith(".ctors") || name.startsWith(".dtors"));
        int dot = array ? name.indexOf('.', 1) : -1;
        int priority = dot < 0 ? UNPRIORITIZED : priorityOf(name.substring(dot + 1), reversed);
        pieces.add(new Piece(owner, section, name, priority, reversed));
    }

    private static int priorityOf(String suffix, boolean reversed) {
        try {
            int number = Integer.parseInt(suffix);
            return reversed ? MAX_PRIORITY - number : number;
        } catch (NumberFormatException _) {
            return UNPRIORITIZED - 1;
        }
    }

    void place(Layout layout) {
        pieces.sort(null);
        long flags = 0;
        long alignment = 1;
        for (Piece piece : pieces) {
            boolean array = piece.owner().object.role(piece.section()) != SectionRole.ENUMERATED;
            flags |= array ? 0 : piece.owner().sections.flags(piece.section());
            alignment = Math.max(alignment, alignmentOf(piece));
        }
        stream = (flags & Elf.SHF_EXECINSTR) != 0
                ? Layout.CODE
                : (flags & Elf.SHF_WRITE) != 0 ? Layout.DATA : Layout.CONSTANTS;
        start = layout.place(stream, 0, alignment);
        for (Piece piece : pieces) {
            long size = piece.owner().sections.size(piece.section());
            piece.owner().streams[piece.section()] = (byte) stream;
            piece.owner().offsets[piece.section()] = layout.place(stream, size, alignmentOf(piece));
        }
        end = layout.place(stream, 0, 1);
    }

    private static long alignmentOf(Piece piece) {
        return piece.owner().sections.alignment(piece.section());
    }
}
