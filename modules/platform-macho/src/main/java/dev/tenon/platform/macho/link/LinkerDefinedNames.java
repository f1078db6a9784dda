package dev.tenon.platform.macho.link;

import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.platform.macho.read.CNames;
import dev.tenon.platform.macho.read.SectionRoles;
import java.util.List;

/**
 * The values of the names that are made for each unit. Those that bound a program bound the unit's part of its batch.
 */
public final class LinkerDefinedNames {
    private static final String SECTION = CNames.VERBATIM + "section$";
    private static final String SEGMENT = CNames.VERBATIM + "segment$";
    private static final String TEXT_START = SECTION + "start$__TEXT$__text";
    private static final String TEXT_END = SECTION + "end$__TEXT$__text";
    private static final String DATA_START = SECTION + "start$__DATA$__data";
    private static final String DATA_END = SECTION + "end$__DATA$__data";
    private static final String ZEROS_START = SECTION + "start$__DATA$__bss";
    private static final String ZEROS_END = SECTION + "end$__DATA$__bss";
    private static final String INIT_START = SECTION + "start$__DATA$__mod_init_func";
    private static final String INIT_END = SECTION + "end$__DATA$__mod_init_func";
    private static final String TERM_START = SECTION + "start$__DATA$__mod_term_func";
    private static final String TERM_END = SECTION + "end$__DATA$__mod_term_func";
    private static final String WRITABLE_START = SEGMENT + "start$__DATA";
    private static final String WRITABLE_END = SEGMENT + "end$__DATA";

    public static final List<String> ALL = List.of(
            TEXT_START,
            TEXT_END,
            DATA_START,
            DATA_END,
            ZEROS_START,
            ZEROS_END,
            INIT_START,
            INIT_END,
            TERM_START,
            TERM_END,
            WRITABLE_START,
            WRITABLE_END);

    private LinkerDefinedNames() {}

    static long valueOf(PartLink link, PlacedObject placed, int entry) {
        return switch (placed.unit.nameOf(entry)) {
            case "__dso_handle" -> placed.image().needRecord().address();
            case TEXT_START -> link.memory.start(Layout.CODE);
            case TEXT_END -> link.memory.end(Layout.CODE);
            case DATA_START, WRITABLE_START -> link.memory.start(Layout.DATA);
            case DATA_END -> link.memory.end(Layout.DATA);
            case ZEROS_START -> link.memory.start(Layout.ZEROS);
            case ZEROS_END, WRITABLE_END -> link.memory.end(Layout.ZEROS);
            case INIT_START -> link.boundOf(SectionRoles.INIT_POINTERS, true);
            case INIT_END -> link.boundOf(SectionRoles.INIT_POINTERS, false);
            case TERM_START -> link.boundOf(SectionRoles.TERM_POINTERS, true);
            case TERM_END -> link.boundOf(SectionRoles.TERM_POINTERS, false);
            default -> link.helperFor(placed, entry);
        };
    }
}
