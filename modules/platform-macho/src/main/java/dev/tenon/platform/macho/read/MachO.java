package dev.tenon.platform.macho.read;

/** The format's numbers, named as in Apple's {@code loader.h} and {@code nlist.h}. */
public final class MachO {
    public static final String FORMAT = "Mach-O";

    static final int MH_MAGIC_64 = 0xfeedfacf;
    static final int MH_MAGIC = 0xfeedface;
    static final int MH_OBJECT = 1;
    static final int MH_SUBSECTIONS_VIA_SYMBOLS = 0x2000;
    static final int CPU_TYPE_X86_64 = 0x01000007;
    static final int CPU_TYPE_ARM64 = 0x0100000c;
    static final int CPU_SUBTYPE_ARM64E = 2;

    static final int LC_SYMTAB = 0x2;
    static final int LC_SEGMENT_64 = 0x19;
    static final int LC_LINKER_OPTION = 0x2d;

    static final int SECTION_TYPE = 0xff;
    static final int S_REGULAR = 0x0;
    static final int S_ZEROFILL = 0x1;
    static final int S_CSTRING_LITERALS = 0x2;
    static final int S_4BYTE_LITERALS = 0x3;
    static final int S_8BYTE_LITERALS = 0x4;
    static final int S_LITERAL_POINTERS = 0x5;
    static final int S_MOD_INIT_FUNC_POINTERS = 0x9;
    static final int S_MOD_TERM_FUNC_POINTERS = 0xa;
    static final int S_COALESCED = 0xb;
    static final int S_GB_ZEROFILL = 0xc;
    static final int S_16BYTE_LITERALS = 0xe;
    static final int S_THREAD_LOCAL_REGULAR = 0x11;
    static final int S_THREAD_LOCAL_ZEROFILL = 0x12;
    static final int S_THREAD_LOCAL_VARIABLES = 0x13;
    static final int S_INIT_FUNC_OFFSETS = 0x16;
    static final int S_ATTR_PURE_INSTRUCTIONS = 0x80000000;
    static final int S_ATTR_NO_DEAD_STRIP = 0x10000000;
    static final int S_ATTR_LIVE_SUPPORT = 0x08000000;
    static final int S_ATTR_DEBUG = 0x02000000;
    static final int S_ATTR_SOME_INSTRUCTIONS = 0x400;

    static final int N_STAB = 0xe0;
    static final int N_PEXT = 0x10;
    static final int N_TYPE = 0x0e;
    static final int N_EXT = 0x01;
    static final int N_UNDF = 0x0;
    static final int N_ABS = 0x2;
    static final int N_INDR = 0xa;
    static final int N_SECT = 0xe;
    static final int REFERENCED_DYNAMICALLY = 0x10;
    static final int N_NO_DEAD_STRIP = 0x20;
    static final int N_WEAK_REF = 0x40;
    static final int N_WEAK_DEF = 0x80;
    static final int N_SYMBOL_RESOLVER = 0x100;
    static final int N_ALT_ENTRY = 0x200;

    private MachO() {}

    static String nameOfMachine(int cpuType) {
        return switch (cpuType) {
            case CPU_TYPE_X86_64 -> "x86-64";
            case 7 -> "i386";
            case 12 -> "ARM";
            case CPU_TYPE_ARM64 -> "AArch64";
            case 0x0200000c -> "arm64_32";
            case 18, 0x01000012 -> "PowerPC";
            default -> "number " + Integer.toUnsignedString(cpuType);
        };
    }
}
