package dev.tenon.jitlink.layout;

import dev.tenon.jitlink.object.ObjectFile;
import dev.tenon.jitlink.object.Relocation;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import dev.tenon.jitlink.object.Symbols;
import java.nio.ByteBuffer;

/** Compares an object's copy of a constant with one that is linked already. */
final class ConstantCopies {
    private ConstantCopies() {}

    /**
     * Whether the linked bytes can stand for an entry's definition. Those of a copy with relocations cannot, since what
     * it points to may have changed though its bytes have not. An entry that lies in no section has nothing to compare.
     *
     * @param linked from the start of the linked copy, to its end or beyond
     */
    static boolean matches(ObjectFile object, int entry, ByteBuffer linked) {
        Symbols symbols = object.table();
        Sections sections = object.sections();
        int symbol = symbols.symbolOf(entry);
        int section = symbol < 0 ? Symbols.UNDEFINED : symbols.section(symbol);
        if (section <= 0 || sections.role(section) == SectionRole.NONE) {
            return true;
        }
        long start = symbols.value(symbol);
        long rest = sections.size(section) - start;
        // Mach-O and COFF have no sizes, but there a definition that units share has a section to itself.
        long size = symbols.size(symbol) != 0 ? symbols.size(symbol) : rest;
        if (start < 0 || size < 0 || size > rest || size > linked.limit() || !isReadOnly(sections, section)) {
            return false;
        }
        for (Relocation relocation : sections.relocations(section)) {
            if (relocation.offset() >= start && relocation.offset() < start + size) {
                return false;
            }
        }
        ByteBuffer copy = sections.file(section).slice(sections.offset(section) + (int) start, (int) size);
        return copy.equals(linked.slice(0, (int) size));
    }

    private static boolean isReadOnly(Sections sections, int section) {
        SectionRole role = sections.role(section);
        return sections.hasContents(section)
                && (role.joinsOutputSection() ? sections.placement(section).memory() : role) == SectionRole.CONSTANTS;
    }
}
