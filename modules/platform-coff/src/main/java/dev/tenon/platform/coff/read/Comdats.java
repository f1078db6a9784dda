package dev.tenon.platform.coff.read;

import dev.tenon.core.link.SymbolList;
import java.nio.ByteBuffer;

/**
 * An object's COMDAT sections. Each is named after its first global symbol, or is associated with
 * another section and goes wherever that does.
 */
final class Comdats {
    private final CoffHeader header;

    // By section. Each is empty if no section needs it, as those of strings do not.
    /** The section's own symbol plus one. */
    private final int[] definitions;

    private int[] leaders = {};
    private int[] parents = {};
    private int[] groupsPlusOne = {};

    Comdats(CoffHeader header, boolean any) {
        this.header = header;
        definitions = new int[any ? header.sectionCount + 1 : 0];
    }

    void noteDefinition(int section, int symbol) {
        definitions[section] = definitions[section] == 0 ? symbol + 1 : definitions[section];
    }

    /** Only a symbol that comes after the section's own can lead it. */
    void noteGlobal(int section, int symbol) {
        if (section < definitions.length && definitions[section] != 0 && symbol >= definitions[section]) {
            leaders = allocated(leaders);
            leaders[section] = leaders[section] == 0 ? symbol : leaders[section];
        }
    }

    private int[] allocated(int[] bySection) {
        return bySection.length == 0 ? new int[definitions.length] : bySection;
    }

    void declare(SymbolList list, CoffSections sections, CoffSymbols symbols) {
        for (int section = 1; section < definitions.length; section++) {
            if (definitions[section] != 0) {
                int record = symbols.auxiliaryAt(definitions[section] - 1);
                int selection = header.file.get(record + 14);
                boolean hasLeader = section < leaders.length && leaders[section] != 0;
                if (hasLeader || selection != Coff.COMDAT_SELECT_ANY || sections.isFunctionTable(section)) {
                    applySelection(section, record, selection, list, sections, symbols);
                }
            }
        }
        for (int section = 1; section < parents.length; section++) {
            if (parents[section] != 0) {
                groupsPlusOne[section] = groupsPlusOne[rootOf(section, sections)];
            }
        }
    }

    private void applySelection(
            int section, int record, int selection, SymbolList list, CoffSections sections, CoffSymbols symbols) {
        leaders = allocated(leaders);
        parents = allocated(parents);
        groupsPlusOne = allocated(groupsPlusOne);
        if (selection < Coff.COMDAT_SELECT_NODUPLICATES || selection > Coff.COMDAT_SELECT_NEWEST) {
            throw sections.malformed(section, "its COMDAT selection, " + selection + ", does not exist");
        } else if (selection == Coff.COMDAT_SELECT_ASSOCIATIVE) {
            int high = header.big ? header.file.getShort(record + 16) << Short.SIZE : 0;
            parents[section] = high | Short.toUnsignedInt(header.file.getShort(record + 12)); // Number
            if (parents[section] <= 0 || parents[section] >= parents.length) {
                throw sections.malformed(section, "it is associated with a section that does not exist");
            }
        } else if (sections.isFunctionTable(section)) {
            parents[section] = firstFunctionIn(section, sections, symbols);
        } else if (selection != Coff.COMDAT_SELECT_NODUPLICATES && leaders[section] != 0) {
            int at = symbols.nameAt(leaders[section]);
            long measure = measure(sections, section, record, selection);
            groupsPlusOne[section] =
                    1 + list.add(at, header.nameLength(at), SymbolList.COMDAT | flagsOf(selection), measure);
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
    private long measure(CoffSections sections, int section, int record, int selection) {
        return switch (selection) {
            // GNU as pads a section, and keeps its true size in the record.
            case Coff.COMDAT_SELECT_SAME_SIZE -> 1 + Integer.toUnsignedLong(header.file.getInt(record));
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

    int comdatOf(int section) {
        return section < groupsPlusOne.length ? groupsPlusOne[section] - 1 : -1;
    }

    /** Whether some section stands or falls with a COMDAT, or with another section. */
    boolean tiesAny() {
        return parents.length > 0;
    }

    int parentOf(int section) {
        return section < parents.length ? parents[section] : 0;
    }
}
