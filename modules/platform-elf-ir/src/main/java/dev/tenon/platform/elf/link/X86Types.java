package dev.tenon.platform.elf.link;

/** The relocation types of the x86-64 psABI. */
final class X86Types {
    static final int R_X86_64_64 = 1;
    static final int R_X86_64_PC32 = 2;
    static final int R_X86_64_GOT32 = 3;
    static final int R_X86_64_PLT32 = 4;
    static final int R_X86_64_GOTPCREL = 9;
    static final int R_X86_64_32 = 10;
    static final int R_X86_64_32S = 11;
    static final int R_X86_64_16 = 12;
    static final int R_X86_64_PC16 = 13;
    static final int R_X86_64_8 = 14;
    static final int R_X86_64_PC8 = 15;
    static final int R_X86_64_DTPMOD64 = 16;
    static final int R_X86_64_DTPOFF64 = 17;
    static final int R_X86_64_TPOFF64 = 18;
    static final int R_X86_64_TLSGD = 19;
    static final int R_X86_64_TLSLD = 20;
    static final int R_X86_64_DTPOFF32 = 21;
    static final int R_X86_64_GOTTPOFF = 22;
    static final int R_X86_64_TPOFF32 = 23;
    static final int R_X86_64_PC64 = 24;
    static final int R_X86_64_GOTOFF64 = 25;
    static final int R_X86_64_GOTPC32 = 26;
    static final int R_X86_64_GOT64 = 27;
    static final int R_X86_64_GOTPCREL64 = 28;
    static final int R_X86_64_GOTPC64 = 29;
    static final int R_X86_64_GOTPLT64 = 30;
    static final int R_X86_64_PLTOFF64 = 31;
    static final int R_X86_64_SIZE32 = 32;
    static final int R_X86_64_SIZE64 = 33;
    static final int R_X86_64_GOTPC32_TLSDESC = 34;
    static final int R_X86_64_GOTPCRELX = 41;
    static final int R_X86_64_REX_GOTPCRELX = 42;
    static final int R_X86_64_CODE_4_GOTPCRELX = 43;

    static final int UNSUPPORTED = -1;

    /** By type: the width of its field in bytes. The unsupported ones belong in a finished file, or to APX. */
    private static final byte[] WIDTHS = {
        0, 8, 4, 4, 4, -1, -1, -1, -1, 4, 4, 4, 2, 2, 1, 1, 8, 8, 8, 4, 4, 4, 4, 4, 8, 8, 4, 8, 8, 8, 8, 8, 4, 8, 4, 0,
        -1, -1, -1, -1, -1, 4, 4, 4
    };

    private static final String NAMES = "NONE 64 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTPCREL 32 32S 16"
            + " PC16 8 PC8 DTPMOD64 DTPOFF64 TPOFF64 TLSGD TLSLD DTPOFF32 GOTTPOFF TPOFF32 PC64 GOTOFF64 GOTPC32 GOT64"
            + " GOTPCREL64 GOTPC64 GOTPLT64 PLTOFF64 SIZE32 SIZE64 GOTPC32_TLSDESC TLSDESC_CALL TLSDESC IRELATIVE"
            + " RELATIVE64 PC32_BND PLT32_BND GOTPCRELX REX_GOTPCRELX CODE_4_GOTPCRELX CODE_4_GOTTPOFF"
            + " CODE_4_GOTPC32_TLSDESC";

    private X86Types() {}

    static int width(int type) {
        return type >= 0 && type < WIDTHS.length ? WIDTHS[type] : UNSUPPORTED;
    }

    static boolean isThreadLocal(int type) {
        return (type >= R_X86_64_DTPMOD64 && type <= R_X86_64_TPOFF32) || type == R_X86_64_GOTPC32_TLSDESC;
    }

    static String name(int type) {
        String[] names = NAMES.split(" ", -1);
        return type >= 0 && type < names.length ? "R_X86_64_" + names[type] : "type " + Integer.toUnsignedString(type);
    }
}
