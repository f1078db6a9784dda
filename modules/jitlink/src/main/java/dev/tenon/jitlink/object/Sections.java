package dev.tenon.jitlink.object;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * An object's sections, numbered from 1. The reader has checked each one that is loaded: its size and alignment are
 * {@linkplain SectionRole#isValidSize valid}, and its contents lie in its file.
 */
public interface Sections {
    Origin origin();

    /** One more than the last section's number. */
    int count();

    String name(int section);

    SectionRole role(int section);

    long size(int section);

    long alignment(int section);

    /** Whether its bytes lie in {@link #file}, which those of zero-fill do not. */
    boolean hasContents(int section);

    /** The little-endian buffer that holds the section's bytes, which may be one that the reader has made up. */
    ByteBuffer file(int section);

    int offset(int section);

    /** False only if no section has a {@link #comdatOf COMDAT}, or {@link #described describes} another. */
    default boolean hasTies() {
        return true;
    }

    /** The entry of the COMDAT or the definition without which the section is left out, or -1. */
    int comdatOf(int section);

    /** The section that this one only says something about, and so stands or falls with; or 0. */
    int described(int section);

    /** Whether it stays even if nothing refers to it. */
    boolean isRetained(int section);

    /** What else, beside a reference to the section, makes it stay. */
    default Keeper keeperOf(int section) {
        return Keeper.BOUNDS;
    }

    enum Keeper {
        NONE,
        /** A reference to an end of the output section that it joins. */
        BOUNDS,
        /** Anything that it refers to. */
        TARGETS
    }

    /** Whether it describes every function of its object to the unwinder, also those that were left out. */
    boolean isUnwindData(int section);

    /** If equal pieces of it may share an address, the size of a piece or of a string's character; otherwise 0. */
    long constantWidth(int section);

    /** Whether those pieces end with a zero. */
    boolean holdsStrings(int section);

    /** For a section that {@linkplain SectionRole#joinsOutputSection joins an output section}, where it goes. */
    Placement placement(int section);

    boolean hasRelocations(int section);

    /** Decodes a loaded section's relocations, which an ordinary link never asks for. They have not been checked. */
    List<Relocation> relocations(int section);

    default Problem.Place place(int section, long offset) {
        String name = name(section);
        return origin().at(name.isEmpty() ? "section " + section : name, offset);
    }

    default LinkException malformed(int section, String message) {
        return error(Problem.Kind.MALFORMED_INPUT, section, message);
    }

    default LinkException error(Problem.Kind kind, int section, String message, String... notes) {
        return new LinkException(List.of(new Problem(kind, place(section, 0), "", message, List.of(notes))), null);
    }

    /**
     * A section's place among those that lie side by side: by priority, then by key, then in link order.
     *
     * @param output what they make up together
     * @param memory code, data or constants; together they get the first of these that any asks for
     * @param reversed whether its pointers are to be stored last first
     */
    record Placement(String output, int priority, String key, SectionRole memory, boolean reversed) {}
}
