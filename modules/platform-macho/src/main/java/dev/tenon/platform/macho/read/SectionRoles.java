package dev.tenon.platform.macho.read;

import dev.tenon.core.Problem;
import dev.tenon.jitlink.object.SectionRole;

/** What a section's type, attributes and name make of it. */
public final class SectionRoles {
    public static final String INIT_POINTERS = "__DATA,__mod_init_func";
    public static final String TERM_POINTERS = "__DATA,__mod_term_func";
    public static final String INIT_OFFSETS = "__TEXT,__init_offsets";
    /** A thread-local's descriptor: a function, a key and an offset. */
    public static final int DESCRIPTOR_SIZE = 3 * Long.BYTES;

    static final String EH_FRAME = "__TEXT,__eh_frame";
    static final String EXCEPTION_TABLE = "__TEXT,__gcc_except_tab";
    static final String COMPACT_UNWIND = "__LD,__compact_unwind";

    private SectionRoles() {}

    /** A section that is named in a C attribute may lack its type. */
    static int withImpliedType(String name, int flags) {
        return (flags & MachO.SECTION_TYPE) != MachO.S_REGULAR
                ? flags
                : switch (name) {
                    case INIT_POINTERS, "__DATA_CONST,__mod_init_func" -> flags | MachO.S_MOD_INIT_FUNC_POINTERS;
                    case TERM_POINTERS, "__DATA_CONST,__mod_term_func" -> flags | MachO.S_MOD_TERM_FUNC_POINTERS;
                    case INIT_OFFSETS -> flags | MachO.S_INIT_FUNC_OFFSETS;
                    default -> flags;
                };
    }

    static SectionRole of(SectionHeaders headers, int section) {
        String name = headers.names[section];
        if ((headers.flags[section] & MachO.S_ATTR_DEBUG) != 0
                || name.startsWith("__LLVM,")
                || name.startsWith("__LD,")) {
            return SectionRole.NONE;
        }
        return switch (headers.type(section)) {
            case MachO.S_MOD_INIT_FUNC_POINTERS, MachO.S_INIT_FUNC_OFFSETS -> SectionRole.INIT_ARRAY;
            case MachO.S_MOD_TERM_FUNC_POINTERS -> SectionRole.FINI_ARRAY;
            case MachO.S_THREAD_LOCAL_REGULAR -> SectionRole.TLS_DATA;
            case MachO.S_THREAD_LOCAL_ZEROFILL -> SectionRole.TLS_ZEROS;
            case MachO.S_THREAD_LOCAL_VARIABLES -> SectionRole.DATA;
            case MachO.S_GB_ZEROFILL -> SectionRole.LARGE_ZEROS;
            case MachO.S_ZEROFILL -> isStandard(name) ? SectionRole.ZEROS : SectionRole.ENUMERATED;
            case MachO.S_REGULAR,
                    MachO.S_COALESCED,
                    MachO.S_CSTRING_LITERALS,
                    MachO.S_4BYTE_LITERALS,
                    MachO.S_8BYTE_LITERALS,
                    MachO.S_16BYTE_LITERALS,
                    MachO.S_LITERAL_POINTERS -> {
                if (name.equals(EH_FRAME)) {
                    yield SectionRole.EH_FRAME;
                }
                yield isStandard(name) ? memoryOf(name, headers.flags[section]) : SectionRole.ENUMERATED;
            }
            default -> {
                if (headers.sizes[section] == 0) {
                    yield SectionRole.NONE;
                }
                String type = "0x" + Integer.toHexString(headers.type(section));
                throw headers.error(
                        Problem.Kind.UNSUPPORTED, section, 0, "its type, " + type + ", is one that only dyld handles");
            }
        };
    }

    /** An assembler marks a section for any instruction in it, but the segment of variables is never executable. */
    static boolean holdsCode(String name, int flags) {
        return (flags & (MachO.S_ATTR_PURE_INSTRUCTIONS | MachO.S_ATTR_SOME_INSTRUCTIONS)) != 0
                && !name.startsWith("__DATA");
    }

    static SectionRole memoryOf(String name, int flags) {
        if (holdsCode(name, flags)) {
            return SectionRole.CODE;
        }
        // An Objective-C runtime writes to what the compiler calls constant.
        boolean constant =
                name.equals("__DATA,__const") || (name.startsWith("__DATA_CONST,") && !name.contains(",__objc_"));
        return constant || name.startsWith("__TEXT,") ? SectionRole.CONSTANTS : SectionRole.DATA;
    }

    /** Whether compilers put things there by themselves. Code may enumerate any other section. */
    public static boolean isStandard(String name) {
        return switch (name) {
            case "__TEXT,__text",
                    "__TEXT,__const",
                    "__TEXT,__cstring",
                    "__TEXT,__ustring",
                    "__TEXT,__literal4",
                    "__TEXT,__literal8",
                    "__TEXT,__literal16",
                    "__TEXT,__StaticInit",
                    "__TEXT,__text_cold",
                    "__TEXT,__text_startup",
                    "__TEXT,__textcoal_nt",
                    "__TEXT,__const_coal",
                    "__DATA,__data",
                    "__DATA,__const",
                    "__DATA_CONST,__const",
                    "__DATA,__const_coal",
                    "__DATA,__datacoal_nt",
                    "__DATA,__static_data",
                    "__DATA,__bss",
                    "__DATA,__common",
                    "__DATA,__cfstring",
                    "__DATA,__thread_vars",
                    "__DATA,__thread_data",
                    "__DATA,__thread_bss",
                    INIT_POINTERS,
                    TERM_POINTERS,
                    INIT_OFFSETS,
                    EH_FRAME,
                    EXCEPTION_TABLE -> true;
            default -> name.contains(",__objc_");
        };
    }

    static int entrySize(int type) {
        return switch (type) {
            case MachO.S_MOD_INIT_FUNC_POINTERS, MachO.S_MOD_TERM_FUNC_POINTERS -> Long.BYTES;
            case MachO.S_INIT_FUNC_OFFSETS -> Integer.BYTES;
            case MachO.S_THREAD_LOCAL_VARIABLES -> DESCRIPTOR_SIZE;
            default -> 1;
        };
    }

    /** See {@link Sections#constantWidth}. */
    static int constantWidth(int type) {
        return switch (type) {
            case MachO.S_CSTRING_LITERALS -> 1;
            case MachO.S_4BYTE_LITERALS -> 4;
            case MachO.S_8BYTE_LITERALS -> 8;
            case MachO.S_16BYTE_LITERALS -> 16;
            default -> 0;
        };
    }

    /** The output section that a section of this type joins. */
    static String outputOf(String name, int type) {
        return switch (type) {
            case MachO.S_MOD_INIT_FUNC_POINTERS -> INIT_POINTERS;
            case MachO.S_MOD_TERM_FUNC_POINTERS -> TERM_POINTERS;
            case MachO.S_INIT_FUNC_OFFSETS -> INIT_OFFSETS;
            default -> name;
        };
    }
}
