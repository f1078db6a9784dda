package dev.tenon.jitlink.layout;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.ArrayList;
import java.util.List;

/** Sections from several objects that must lie side by side: an array of initializers, or an enumerated section. */
public final class GatheredSection {
    /** In the order of their addresses, once they are placed. */
    public final List<Piece> pieces = new ArrayList<>();

    public int stream;
    public long start;
    public long end;

    /** One object's contribution. */
    public record Piece(PlacedObject owner, int section, Sections.Gathering how) implements Comparable<Piece> {
        @Override
        public int compareTo(Piece other) {
            int byPriority = Integer.compare(how.priority(), other.how.priority());
            return byPriority != 0 ? byPriority : how.key().compareTo(other.how.key());
        }
    }

    GatheredSection() {}

    void place(Layout layout) {
        pieces.sort(null);
        stream = Layout.CONSTANTS;
        long alignment = 1;
        for (Piece piece : pieces) {
            if (piece.how().memory() == SectionRole.CODE) {
                stream = Layout.CODE;
            } else if (piece.how().memory() == SectionRole.DATA && stream != Layout.CODE) {
                stream = Layout.DATA;
            }
            alignment = Math.max(alignment, alignmentOf(piece));
        }
        start = layout.place(stream, 0, alignment);
        for (Piece piece : pieces) {
            long size = piece.owner().sections.size(piece.section());
            if (stream == Layout.CODE && piece.how().memory() == SectionRole.DATA && size > 0) {
                Problem.Place place = piece.owner().place(piece.section(), 0);
                String message = "the section is writable here and executable elsewhere, and no page may be both";
                throw new LinkException(
                        List.of(new Problem(Problem.Kind.UNSUPPORTED, place, "", message, List.of())), null);
            }
            piece.owner().streams[piece.section()] = (byte) stream;
            piece.owner().offsets[piece.section()] = layout.place(stream, size, alignmentOf(piece));
        }
        end = layout.place(stream, 0, 1);
    }

    private static long alignmentOf(Piece piece) {
        return piece.owner().sections.alignment(piece.section());
    }
}
