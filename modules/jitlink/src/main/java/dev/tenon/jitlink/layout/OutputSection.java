package dev.tenon.jitlink.layout;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.ArrayList;
import java.util.List;

/**
 * Input sections from several objects that must lie side by side, because code walks from one to the next: {@code
 * .init_array}, or a section with {@code __start_} and {@code __stop_} symbols. Every other section stays with its own
 * object, so that the object can be freed alone.
 */
public final class OutputSection {
    /** In the order of their addresses, once they are placed. */
    public final List<InputSection> inputs = new ArrayList<>();

    public int segment;
    public long start;
    public long end;

    /** An input section. */
    public record InputSection(PlacedObject owner, int section, Sections.Placement placement)
            implements Comparable<InputSection> {
        @Override
        public int compareTo(InputSection other) {
            int byPriority = Integer.compare(placement.priority(), other.placement.priority());
            return byPriority != 0 ? byPriority : placement.key().compareTo(other.placement.key());
        }
    }

    OutputSection() {}

    void place(Layout layout) {
        inputs.sort(null);
        segment = Layout.CONSTANTS;
        long alignment = 1;
        for (InputSection input : inputs) {
            if (input.placement().memory() == SectionRole.CODE) {
                segment = Layout.CODE;
            } else if (input.placement().memory() == SectionRole.DATA && segment != Layout.CODE) {
                segment = Layout.DATA;
            }
            alignment = Math.max(alignment, alignmentOf(input));
        }
        start = layout.place(segment, 0, alignment);
        for (InputSection input : inputs) {
            long size = input.owner().sections.size(input.section());
            if (segment == Layout.CODE && input.placement().memory() == SectionRole.DATA && size > 0) {
                Problem.Place place = input.owner().place(input.section(), 0);
                String message = "the section is writable here and executable elsewhere, and no page may be both";
                throw new LinkException(
                        List.of(new Problem(Problem.Kind.UNSUPPORTED, place, "", message, List.of())), null);
            }
            input.owner().segments[input.section()] = (byte) segment;
            input.owner().offsets[input.section()] = layout.place(segment, size, alignmentOf(input));
        }
        end = layout.place(segment, 0, 1);
    }

    private static long alignmentOf(InputSection input) {
        return input.owner().sections.alignment(input.section());
    }
}
