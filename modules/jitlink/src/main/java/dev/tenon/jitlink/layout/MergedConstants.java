package dev.tenon.jitlink.layout;

import dev.tenon.core.link.NameList;
import dev.tenon.core.link.Names;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.jitlink.object.Sections;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Gives equal strings and constants in mergeable sections one address, as a native linker does. Every section is still
 * copied whole; references go to the first copy that was referred to. That ties units to each other's memory, so it is
 * done only for a program that owns the process, whose units never close.
 */
public final class MergedConstants {
    /** Pieces are kept apart by their lengths' last bits, so that two cores seldom want the same table. */
    private static final int LENGTHS = 16;

    /** By the base-2 logarithm of the alignment that a piece can count on, and then by its length. */
    private final Map<Integer, Copies> tables = new ConcurrentHashMap<>();

    /** The address of each piece's first copy. */
    private static final class Copies {
        private final Names pieces = new Names();
        private long[] addresses = new long[16];

        synchronized long first(ByteBuffer file, int at, int length, long own) {
            int known = pieces.limit();
            int piece = pieces.intern(file, at, length);
            if (piece == known) {
                addresses = piece < addresses.length ? addresses : Arrays.copyOf(addresses, 4 * piece);
                addresses[piece] = own;
            }
            return addresses[piece];
        }
    }

    public static boolean isMergeable(PlacedObject placed, int section) {
        Sections sections = placed.sections;
        long width = placed.segments[section] == Layout.CONSTANTS ? sections.constantWidth(section) : 0;
        return width > 0
                && !placed.sections.role(section).joinsOutputSection()
                && !sections.hasRelocations(section)
                && sections.size(section) % width == 0;
    }

    /** The address that stands for this offset in a mergeable section. */
    public long addressOf(PlacedObject placed, int section, long offset) {
        Sections sections = placed.sections;
        long size = sections.size(section);
        if (offset < 0 || offset >= size) {
            return placed.address(section) + offset;
        }
        ByteBuffer file = sections.file(section);
        int width = (int) sections.constantWidth(section);
        int base = sections.offset(section);
        int start = (int) offset / width * width;
        int end = start + width;
        if (sections.holdsStrings(section)) {
            end = endOfString(file, base + start, base + (int) size, width) - base;
            while (start > 0 && !isZero(file, base + start - width, width)) {
                start -= width;
            }
        }
        int alignment = Long.numberOfTrailingZeros(start | sections.alignment(section));
        Copies copies = table(alignment * LENGTHS + (end - start) % LENGTHS);
        return copies.first(file, base + start, end - start, placed.address(section) + start) + offset - start;
    }

    private Copies table(int number) {
        Copies known = tables.get(number);
        if (known != null) {
            return known;
        }
        Copies made = new Copies();
        return Objects.requireNonNullElse(tables.putIfAbsent(number, made), made);
    }

    /** Just past the zero that ends it, or else the limit. */
    private static int endOfString(ByteBuffer file, int at, int limit, int width) {
        if (width == 1) {
            int zero = NameList.indexOf(file, at, limit, 0);
            return zero < 0 ? limit : zero + 1;
        }
        int end = at + width;
        while (end < limit && !isZero(file, end - width, width)) {
            end += width;
        }
        return end;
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
