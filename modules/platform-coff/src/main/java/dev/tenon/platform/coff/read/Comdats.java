package dev.tenon.platform.coff.read;

import dev.tenon.core.link.SymbolList;
import java.nio.ByteBuffer;

/**
 * An object's COMDAT sections. Each is a group that is named after its first global symbol, or is associated with
 * another section and goes wherever that does.
 */
final class Comdats {
    private final CoffHeader header;
    // By section, and empty if there is no COMDAT.
    private int[] definitions = {};
    private int[] leaders = {};
    private int[] parents = {};
    private int[] groupsPlusOne = {};

    Comdats(CoffHeader header) {
        this.header = header;
    }

    /** Notes where the auxiliary record of a COMDAT section's own symbol lies. */
    void noteDefinition(int section, int record) {
        if (definitions.length == 0) {
            definitions = new int[header.sectionCount + 1];
            leaders = new int[definitions.length];
            parents = new int[definitions.length];
            groupsPlusOne = new int[definitions.length];
        }
        definitions[section] = definitions[section] == 0 ? record : definitions[section];
    }

    void noteGlobal(int section, int symbol) {
        if (section < definitions.length && definitions[section] != 0 && leaders[section] == 0) {
            leaders[section] = symbol;
        }
    }

    void declare(SymbolList list, CoffSections sections, CoffSymbols symbols) {
        ByteBuffer file = header.file;
        for (int section = 1; section < definitions.length; section++) {
            int record = definitions[section];
            int selection = record == 0 ? Coff.COMDAT_SELECT_NODUPLICATES : file.get(record + 14);
            if (selection < Coff.COMDAT_SELECT_NODUPLICATES || selection > Coff.COMDAT_SELECT_NEWEST) {
                throw sections.malformed(section, "its COMDAT selection, " + selection + ", does not exist");
            } else if (selection == Coff.COMDAT_SELECT_ASSOCIATIVE) {
                int high = header.big ? file.getShort(record + 16) << Short.SIZE : 0;
                parents[section] = high | Short.toUnsignedInt(file.getShort(record + 12)); // Number
                if (parents[section] <= 0 || parents[section] >= parents.length) {
                    throw sections.malformed(section, "it is associated with a section that does not exist");
                }
            } else if (record != 0 && sections.isFunctionTable(section)) {
                parents[section] = firstFunctionIn(section, sections, symbols);
            } else if (selection != Coff.COMDAT_SELECT_NODUPLICATES && leaders[section] != 0) {
                int at = symbols.nameAt(leaders[section]);
                int length = header.nameLength(at);
                long measure = measure(sections, section, selection);
                groupsPlusOne[section] = 1 + list.add(at, length, SymbolList.GROUP | flagsOf(selection), measure);
            }
        }
        for (int section = 1; section < parents.length; section++) {
            if (parents[section] != 0) {
                groupsPlusOne[section] = groupsPlusOne[rootOf(section, sections)];
            }
        }
    }

    /** MinGW does not associate a function's row with its section, but the row must go wherever that does. */
    private static int firstFunctionIn(int table, CoffSections sections, CoffSymbols symbols) {
        boolean isEmpty = !sections.hasRelocations(table) || sections.relocationCount(table) <= 0;
        int symbol = isEmpty
                ? -1
                : sections.relocationAt(table, sections.firstRelocation(table)).symbol();
        return symbol < 0 || symbol >= symbols.count() ? 0 : Math.max(0, symbols.section(symbol));
    }

    private static int flagsOf(int selection) {
        return switch (selection) {
            case Coff.COMDAT_SELECT_SAME_SIZE, Coff.COMDAT_SELECT_EXACT_MATCH -> SymbolList.SAME_SIZE;
            case Coff.COMDAT_SELECT_LARGEST, Coff.COMDAT_SELECT_NEWEST -> SymbolList.LARGEST;
            default -> 0;
        };
    }

    /** What copies are compared by. It is never 0, which would mean that it is not known. */
    private long measure(CoffSections sections, int section, int selection) {
        return switch (selection) {
            // GNU as pads a section, and keeps its true size in the record.
            case Coff.COMDAT_SELECT_SAME_SIZE -> 1 + Integer.toUnsignedLong(header.file.getInt(definitions[section]));
            case Coff.COMDAT_SELECT_EXACT_MATCH -> hashOf(sections.contents(section), sections.size(section));
            case Coff.COMDAT_SELECT_NEWEST -> 1 + Integer.toUnsignedLong(header.timeStamp);
            default -> 1 + sections.size(section);
        };
    }

    /** FNV-1a. */
    private static long hashOf(ByteBuffer contents, long size) {
        long hash = 0xcbf29ce484222325L ^ size;
        for (int at = 0; at < contents.limit(); at++) {
            hash = (hash ^ Byte.toUnsignedInt(contents.get(at))) * 0x100000001b3L;
        }
        return hash | 1;
    }

    /** Shortens the way as it goes, so that a long chain is walked once. */
    private int rootOf(int section, CoffSections sections) {
        int root = parents[section];
        for (int steps = 0; parents[root] != 0; steps++) {
            if (steps == parents.length) {
                throw sections.malformed(section, "it is associated with itself");
            }
            root = parents[root];
        }
        for (int at = section, next; at != root; at = next) {
            next = parents[at];
            parents[at] = root;
        }
        return root;
    }

    int groupOf(int section) {
        return section < groupsPlusOne.length ? groupsPlusOne[section] - 1 : -1;
    }

    int parentOf(int section) {
        return section < parents.length ? parents[section] : 0;
    }
}
