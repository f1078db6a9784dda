package dev.tenon.jitlink.link;

import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Gives equal strings and constants in mergeable sections one address, as a native linker does. Every section is still
 * copied whole; references go to the first copy that was referred to. That ties units to each other's memory, so it is
 * done only for a program that owns the process, whose units never close.
 */
final class EqualConstants {
    /** For each alignment that a piece can count on, the address of each piece's first copy. */
    private final Map<Long, Map<ByteBuffer, Long>> byAlignment = new HashMap<>();

    static boolean isMergeable(PlacedObject placed, int section) {
        Sections sections = placed.sections;
        long width = sections.constantWidth(section);
        return width > 0
                && placed.streams[section] == Layout.CONSTANTS
                && !placed.sections.role(section).isGathered()
                && !sections.hasRelocations(section)
                && sections.size(section) % width == 0;
    }

    /** The address that stands for this offset in a mergeable section. */
    long addressOf(PlacedObject placed, int section, long offset) {
        Sections sections = placed.sections;
        long size = sections.size(section);
        if (offset < 0 || offset >= size) {
            return placed.address(section) + offset;
        }
        int width = (int) sections.constantWidth(section);
        int base = sections.offset(section);
        int start = (int) offset / width * width;
        int end = start + width;
        if (sections.holdsStrings(section)) {
            while (start > 0 && !isZero(sections.file(section), base + start - width, width)) {
                start -= width;
            }
            while (end < size && !isZero(sections.file(section), base + end - width, width)) {
                end += width;
            }
        }
        long alignment = Long.lowestOneBit(start | sections.alignment(section));
        Map<ByteBuffer, Long> firstCopies = byAlignment.get(alignment);
        if (firstCopies == null) {
            firstCopies = new HashMap<>();
            byAlignment.put(alignment, firstCopies);
        }
        long own = placed.address(section) + start;
        Long first = firstCopies.putIfAbsent(sections.file(section).slice(base + start, end - start), own);
        return (first == null ? own : first) + offset - start;
    }

    private static boolean isZero(ByteBuffer file, int at, int width) {
        for (int i = 0; i < width; i++) {
            if (file.get(at + i) != 0) {
                return false;
            }
        }
        return true;
    }
}
