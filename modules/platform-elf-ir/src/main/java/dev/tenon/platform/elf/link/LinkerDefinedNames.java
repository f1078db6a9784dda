package dev.tenon.platform.elf.link;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.Layout;

/** The values of the names that are made for each unit. Those that bound a program bound the unit's part of its batch. */
final class LinkerDefinedNames {
    private LinkerDefinedNames() {}

    static long valueOf(PartLink link, PlacedObject placed, int entry) {
        return switch (placed.unit.nameOf(entry)) {
            case "__dso_handle" -> placed.image().needRecord().address();
            case "_GLOBAL_OFFSET_TABLE_" -> link.globalOffsetTable();
            case "_TLS_MODULE_BASE_" -> BatchUnit.THREAD_LOCAL;
            case "__executable_start", "__ehdr_start" -> link.memory.imageBase();
            case "etext", "_etext", "__etext" -> link.memory.end(Layout.CODE);
            case "data_start", "__data_start" -> link.memory.start(Layout.DATA);
            case "edata", "_edata", "__bss_start" -> link.memory.start(Layout.ZEROS);
            case "end", "_end" -> link.memory.end(Layout.ZEROS);
            case "__preinit_array_start" -> boundOf(link, SectionPlacer.PREINIT_ARRAY, true);
            case "__preinit_array_end" -> boundOf(link, SectionPlacer.PREINIT_ARRAY, false);
            case "__init_array_start" -> boundOf(link, SectionPlacer.INIT_ARRAY, true);
            case "__init_array_end" -> boundOf(link, SectionPlacer.INIT_ARRAY, false);
            case "__fini_array_start" -> boundOf(link, SectionPlacer.FINI_ARRAY, true);
            case "__fini_array_end" -> boundOf(link, SectionPlacer.FINI_ARRAY, false);
            default -> helperFor(link, placed, entry);
        };
    }

    private static long helperFor(PartLink link, PlacedObject placed, int entry) {
        long helper = placed.unit.helperOf(entry);
        return link.stubs.withFourthArgument(helper, placed.image().needRecord().address());
    }

    /** Both bounds of a section that nothing adds to are the same address. */
    static long boundOf(PartLink link, String name, boolean start) {
        GatheredSection section = link.placer.gathered.get(name);
        if (section == null) {
            return link.memory.end(Layout.CONSTANTS);
        }
        return link.memory.start(section.stream) + (start ? section.start : section.end);
    }
}
