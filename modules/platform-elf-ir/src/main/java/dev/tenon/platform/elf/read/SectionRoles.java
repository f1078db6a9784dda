package dev.tenon.platform.elf.read;

import static dev.tenon.jitlink.object.SectionRole.CODE;
import static dev.tenon.jitlink.object.SectionRole.CONSTANTS;
import static dev.tenon.jitlink.object.SectionRole.DATA;
import static dev.tenon.jitlink.object.SectionRole.EH_FRAME;
import static dev.tenon.jitlink.object.SectionRole.ENUMERATED;
import static dev.tenon.jitlink.object.SectionRole.FINI_ARRAY;
import static dev.tenon.jitlink.object.SectionRole.FINI_FRAGMENT;
import static dev.tenon.jitlink.object.SectionRole.INIT_ARRAY;
import static dev.tenon.jitlink.object.SectionRole.INIT_FRAGMENT;
import static dev.tenon.jitlink.object.SectionRole.LARGE_ZEROS;
import static dev.tenon.jitlink.object.SectionRole.NONE;
import static dev.tenon.jitlink.object.SectionRole.PREINIT_ARRAY;
import static dev.tenon.jitlink.object.SectionRole.TLS_DATA;
import static dev.tenon.jitlink.object.SectionRole.TLS_ZEROS;
import static dev.tenon.jitlink.object.SectionRole.ZEROS;
import static dev.tenon.jitlink.object.SectionRole.isValidAlignment;
import static dev.tenon.jitlink.object.SectionRole.isValidSize;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.object.SectionRole;
import dev.tenon.jitlink.object.Sections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells what becomes of a section. As in GNU ld's default script, the name decides where the flags cannot. */
public final class SectionRoles {
    public static final String PREINIT_OUTPUT = ".preinit_array";
    public static final String INIT_OUTPUT = ".init_array";
    public static final String FINI_OUTPUT = ".fini_array";

    private static final int UNPRIORITIZED = Integer.MAX_VALUE;
    private static final int MAX_PRIORITY = 65535;

    private SectionRoles() {}

    /**
     * GNU ld sorts those with a priority by it, then by name, and puts the others last. Old-style lists run backwards.
     */
    static Sections.Placement placement(ElfSections sections, int section) {
        String name = sections.name(section);
        SectionRole role = sections.role(section);
        if (role == ENUMERATED) {
            long flags = sections.flags(section);
            SectionRole memory =
                    (flags & Elf.SHF_EXECINSTR) != 0 ? CODE : (flags & Elf.SHF_WRITE) != 0 ? DATA : CONSTANTS;
            return new Sections.Placement(name, 0, "", memory, false);
        }
        boolean reversed = name.startsWith(".ctors") || name.startsWith(".dtors");
        int dot = name.indexOf('.', 1);
        int priority = dot < 0 ? UNPRIORITIZED : priorityOf(name.substring(dot + 1), reversed);
        String output = role == INIT_ARRAY ? INIT_OUTPUT : role == FINI_ARRAY ? FINI_OUTPUT : PREINIT_OUTPUT;
        return new Sections.Placement(output, priority, priority == UNPRIORITIZED ? "" : name, CONSTANTS, reversed);
    }

    private static int priorityOf(String suffix, boolean reversed) {
        try {
            int number = Integer.parseInt(suffix);
            return reversed ? MAX_PRIORITY - number : number;
        } catch (NumberFormatException _) {
            return UNPRIORITIZED - 1;
        }
    }

    static SectionRole of(ElfSections sections, int section) {
        long flags = sections.flags(section);
        int type = sections.type(section);
        if ((flags & Elf.SHF_ALLOC) == 0 || (flags & Elf.SHF_EXCLUDE) != 0 || type == Elf.SHT_GNU_SFRAME) {
            return NONE;
        }
        check(sections, section, type, flags);
        boolean zeros = type == Elf.SHT_NOBITS;
        if ((flags & Elf.SHF_TLS) != 0) {
            return zeros ? TLS_ZEROS : TLS_DATA;
        }
        SectionRole named = byName(sections, section, zeros);
        if (named != null) {
            return named;
        }
        if (zeros) {
            return (flags & Elf.SHF_X86_64_LARGE) != 0 ? LARGE_ZEROS : ZEROS;
        }
        if ((flags & Elf.SHF_EXECINSTR) != 0) {
            return CODE;
        }
        return (flags & Elf.SHF_WRITE) == 0 || sections.nameIsUnder(section, ".data.rel.ro") ? CONSTANTS : DATA;
    }

    private static void check(ElfSections sections, int section, int type, long flags) {
        if (type != Elf.SHT_NOBITS) {
            sections.checkIsInFile(section);
            sections.budget.spend(sections.size(section));
        }
        if (!isValidAlignment(sections.alignment(section))) {
            throw sections.malformed(section, "its alignment is " + SectionRole.INVALID_ALIGNMENT);
        } else if (!isValidSize(sections.size(section))) {
            throw sections.malformed(section, "its size is " + SectionRole.INVALID_SIZE);
        }
        if ((flags & Elf.SHF_COMPRESSED) != 0) {
            throw sections.malformed(section, "a section that is loaded cannot be compressed");
        }
        boolean executable = (flags & Elf.SHF_EXECINSTR) != 0;
        if (executable && ((flags & Elf.SHF_WRITE) != 0 || type == Elf.SHT_NOBITS) && sections.size(section) > 0) {
            throw sections.error(
                    Problem.Kind.UNSUPPORTED,
                    section,
                    "the section is writable and executable, and no page may be both");
        }
    }

    private static @Nullable SectionRole byName(ElfSections sections, int section, boolean zeros) {
        if (sections.nameLetter(section, 0) != '.') {
            return isIdentifier(sections.name(section)) ? ENUMERATED : null;
        }
        int initial = zeros ? 0 : sections.nameLetter(section, 1);
        return switch (initial) {
            case 'e' -> sections.nameIs(section, ".eh_frame") ? EH_FRAME : null;
            case 'i' -> fragmentOrArray(sections, section, ".init", INIT_FRAGMENT, INIT_ARRAY);
            case 'f' -> fragmentOrArray(sections, section, ".fini", FINI_FRAGMENT, FINI_ARRAY);
            case 'c' -> sections.nameIsUnder(section, ".ctors") ? INIT_ARRAY : null;
            case 'd' -> sections.nameIsUnder(section, ".dtors") ? FINI_ARRAY : null;
            case 'p' -> sections.nameIs(section, ".preinit_array") ? PREINIT_ARRAY : null;
            case 's' ->
                sections.nameIs(section, ".sframe") ? NONE : null; // Before binutils 2.45 it has no type of its own.
            case 'n' -> sections.nameIs(section, ".note.gnu.property") ? NONE : null;
            default -> null;
        };
    }

    private static @Nullable SectionRole fragmentOrArray(
            ElfSections sections, int section, String name, SectionRole fragment, SectionRole array) {
        if (sections.nameIs(section, name)) {
            return fragment;
        }
        return sections.nameIsUnder(section, name + "_array") ? array : null;
    }

    /** Whether a section of this name would be started or stopped, for code that has no sections yet. */
    static boolean runsAtStartOrExit(String name) {
        for (String array : List.of(".init_array", ".fini_array", ".ctors", ".dtors")) {
            if (name.equals(array) || name.startsWith(array + ".")) {
                return true;
            }
        }
        return name.equals(".init") || name.equals(".fini") || name.equals(".preinit_array");
    }

    static boolean isIdentifier(String name) {
        for (int i = 0; i < name.length(); i++) {
            char letter = name.charAt(i);
            if (letter != '_' && (letter > 'z' || !Character.isLetterOrDigit(letter))) {
                return false;
            }
        }
        return !name.isEmpty();
    }
}
