package dev.tenon.platform.elf.read;

import dev.tenon.core.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What becomes of a section in a link. As in GNU ld's default script, the name decides where the flags cannot. */
public enum SectionRole {
    /** Not loaded: tables, debugging information, comments. */
    NONE,
    CODE,
    CONSTANTS,
    DATA,
    ZEROS,
    /** Zero-fill that the medium code model addresses with 64 bits. */
    LARGE_ZEROS,
    TLS_DATA,
    TLS_ZEROS,
    EH_FRAME,
    /** Instructions with no function around them, which run at start. */
    INIT_FRAGMENT,
    FINI_FRAGMENT,
    // The rest are gathered from all objects into one section.
    PREINIT_ARRAY,
    INIT_ARRAY,
    FINI_ARRAY,
    /** Has a name that is a C identifier, so code can walk it from {@code __start_} to {@code __stop_}. */
    ENUMERATED;

    private static final long MAX_ALIGNMENT = 1L << 30;
    private static final long MAX_SIZE = 1L << 46;

    public boolean isGathered() {
        return compareTo(PREINIT_ARRAY) >= 0;
    }

    public boolean runsAtStartOrExit() {
        return compareTo(INIT_FRAGMENT) >= 0 && this != ENUMERATED;
    }

    public boolean isThreadLocal() {
        return this == TLS_DATA || this == TLS_ZEROS;
    }

    static boolean isValidAlignment(long alignment) {
        return Long.bitCount(alignment) == 1 && alignment > 0 && alignment <= MAX_ALIGNMENT;
    }

    static boolean isValidSize(long size) {
        return size >= 0 && size <= MAX_SIZE;
    }

    static SectionRole of(Sections sections, int section) {
        long flags = sections.flags(section);
        int type = sections.type(section);
        if ((flags & Elf.SHF_ALLOC) == 0 || (flags & Elf.SHF_EXCLUDE) != 0 || type == Elf.SHT_GNU_SFRAME) {
            if ((flags & Elf.SHF_EXECINSTR) != 0 && sections.nameIs(section, ".note.GNU-stack")) {
                throw sections.error(
                        Problem.Kind.UNSUPPORTED,
                        section,
                        "needs an executable stack, which a JVM's threads do not have",
                        "hint: pass no pointer to a nested function, or assemble with --noexecstack");
            }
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

    private static void check(Sections sections, int section, int type, long flags) {
        if (type != Elf.SHT_NOBITS) {
            sections.checkIsInFile(section);
        }
        if (!isValidAlignment(sections.alignment(section)) || !isValidSize(sections.size(section))) {
            throw sections.malformed(section, "the section's size or alignment is impossible");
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

    private static @Nullable SectionRole byName(Sections sections, int section, boolean zeros) {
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
            case 'n' -> sections.nameIs(section, ".note.gnu.property") ? NONE : null;
            default -> null;
        };
    }

    private static @Nullable SectionRole fragmentOrArray(
            Sections sections, int section, String name, SectionRole fragment, SectionRole array) {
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
