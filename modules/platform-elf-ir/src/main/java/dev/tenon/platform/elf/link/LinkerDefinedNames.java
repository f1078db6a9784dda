package dev.tenon.platform.elf.link;

import dev.tenon.core.link.BatchUnit;
import dev.tenon.jitlink.layout.PartLink;
import dev.tenon.jitlink.layout.PlacedObject;
import dev.tenon.jitlink.memory.Layout;
import dev.tenon.platform.elf.read.SectionRoles;
import java.util.List;

/**
 * The values of the names that are made for each unit. Those that bound a program bound the unit's part of its batch.
 */
public final class LinkerDefinedNames {
    /** What a native linker, or the start files, define. */
    public static final List<String> ALL = List.of(
            "_GLOBAL_OFFSET_TABLE_",
            "_TLS_MODULE_BASE_",
            "__executable_start",
            "__ehdr_start",
            "etext",
            "_etext",
            "__etext",
            "data_start",
            "__data_start",
            "edata",
            "_edata",
            "__bss_start",
            "end",
            "_end",
            "__preinit_array_start",
            "__preinit_array_end",
            "__init_array_start",
            "__init_array_end",
            "__fini_array_start",
            "__fini_array_end");

    private LinkerDefinedNames() {}

    static long valueOf(PartLink link, PlacedObject placed, int entry) {
        String name = placed.unit.nameOf(entry);
        if (name.equals("__dso_handle")) {
            return placed.image().needRecord().address();
        }
        return ALL.contains(name) ? valueOf(link, name) : link.helperFor(placed, entry);
    }

    /** The name is one of {@link #ALL}. */
    public static long valueOf(PartLink link, String name) {
        return switch (name) {
            case "_GLOBAL_OFFSET_TABLE_" -> globalOffsetTable(link);
            case "_TLS_MODULE_BASE_" -> BatchUnit.THREAD_LOCAL;
            case "__executable_start", "__ehdr_start" -> link.memory.imageBase();
            case "etext", "_etext", "__etext" -> link.memory.end(Layout.CODE);
            case "data_start", "__data_start" -> link.memory.start(Layout.DATA);
            case "edata", "_edata", "__bss_start" -> link.memory.start(Layout.ZEROS);
            case "end", "_end" -> link.memory.end(Layout.ZEROS);
            case "__preinit_array_start" -> link.boundOf(SectionRoles.PREINIT_OUTPUT, true);
            case "__preinit_array_end" -> link.boundOf(SectionRoles.PREINIT_OUTPUT, false);
            case "__init_array_start" -> link.boundOf(SectionRoles.INIT_OUTPUT, true);
            case "__init_array_end" -> link.boundOf(SectionRoles.INIT_OUTPUT, false);
            case "__fini_array_start" -> link.boundOf(SectionRoles.FINI_OUTPUT, true);
            case "__fini_array_end" -> link.boundOf(SectionRoles.FINI_OUTPUT, false);
            default -> throw new IllegalArgumentException(name);
        };
    }

    /**
     * What GOT-relative relocations count from. Entries are found by their distance from it, so any address will do.
     */
    static long globalOffsetTable(PartLink link) {
        return link.memory.start(Layout.CODE);
    }
}
