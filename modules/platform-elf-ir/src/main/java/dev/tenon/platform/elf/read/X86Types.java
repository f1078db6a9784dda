package dev.tenon.platform.elf.read;

import dev.tenon.jitlink.machine.Machine;
import dev.tenon.jitlink.x86_64.X86;

/** The relocation types of the x86-64 psABI. */
public final class X86Types implements ElfMachine {
    public static final X86Types ALL = new X86Types();

    public static final int R_X86_64_64 = 1;
    public static final int R_X86_64_PC32 = 2;
    public static final int R_X86_64_GOT32 = 3;
    public static final int R_X86_64_PLT32 = 4;
    public static final int R_X86_64_GOTPCREL = 9;
    public static final int R_X86_64_32 = 10;
    public static final int R_X86_64_32S = 11;
    public static final int R_X86_64_16 = 12;
    public static final int R_X86_64_PC16 = 13;
    public static final int R_X86_64_8 = 14;
    public static final int R_X86_64_PC8 = 15;
    public static final int R_X86_64_DTPMOD64 = 16;
    public static final int R_X86_64_DTPOFF64 = 17;
    public static final int R_X86_64_TPOFF64 = 18;
    public static final int R_X86_64_TLSGD = 19;
    public static final int R_X86_64_TLSLD = 20;
    public static final int R_X86_64_DTPOFF32 = 21;
    public static final int R_X86_64_GOTTPOFF = 22;
    public static final int R_X86_64_TPOFF32 = 23;
    public static final int R_X86_64_PC64 = 24;
    public static final int R_X86_64_GOTOFF64 = 25;
    public static final int R_X86_64_GOTPC32 = 26;
    public static final int R_X86_64_GOT64 = 27;
    public static final int R_X86_64_GOTPCREL64 = 28;
    public static final int R_X86_64_GOTPC64 = 29;
    public static final int R_X86_64_GOTPLT64 = 30;
    public static final int R_X86_64_PLTOFF64 = 31;
    public static final int R_X86_64_SIZE32 = 32;
    public static final int R_X86_64_SIZE64 = 33;
    public static final int R_X86_64_GOTPC32_TLSDESC = 34;
    public static final int R_X86_64_GOTPCRELX = 41;
    public static final int R_X86_64_REX_GOTPCRELX = 42;
    private static final int R_X86_64_CODE_4_GOTPCRELX = 43;
    private static final int R_X86_64_CODE_6_GOTPC32_TLSDESC = 51;

    /** From CODE_4_GOTPCRELX on, APX repeats these for instructions with 4, 5 and 6 bytes before their field. */
    private static final int[] REPEATED = {R_X86_64_GOTPCRELX, R_X86_64_GOTTPOFF, R_X86_64_GOTPC32_TLSDESC};

    /** By type: the width of its field in bytes. The unsupported ones belong in a finished file. */
    private static final byte[] WIDTHS = {
        0, 8, 4, 4, 4, -1, -1, -1, -1, 4, 4, 4, 2, 2, 1, 1, 8, 8, 8, 4, 4, 4, 4, 4, 8, 8, 4, 8, 8, 8, 8, 8, 4, 8, 4, 0,
        -1, -1, -1, -1, -1, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4
    };

    private static final String NAMES = "NONE 64 PC32 GOT32 PLT32 COPY GLOB_DAT JUMP_SLOT RELATIVE GOTPCREL 32 32S 16"
            + " PC16 8 PC8 DTPMOD64 DTPOFF64 TPOFF64 TLSGD TLSLD DTPOFF32 GOTTPOFF TPOFF32 PC64 GOTOFF64 GOTPC32 GOT64"
            + " GOTPCREL64 GOTPC64 GOTPLT64 PLTOFF64 SIZE32 SIZE64 GOTPC32_TLSDESC TLSDESC_CALL TLSDESC IRELATIVE"
            + " RELATIVE64 PC32_BND PLT32_BND GOTPCRELX REX_GOTPCRELX CODE_4_GOTPCRELX CODE_4_GOTTPOFF"
            + " CODE_4_GOTPC32_TLSDESC CODE_5_GOTPCRELX CODE_5_GOTTPOFF CODE_5_GOTPC32_TLSDESC CODE_6_GOTPCRELX"
            + " CODE_6_GOTTPOFF CODE_6_GOTPC32_TLSDESC";

    private X86Types() {}

    /** The type with the same formula that is not APX's. */
    public static int plain(int type) {
        return isOfApx(type) ? REPEATED[(type - R_X86_64_CODE_4_GOTPCRELX) % REPEATED.length] : type;
    }

    /** For a type that goes through the GOT, how far before the field its instruction starts. */
    public static int bytesBeforeField(int type) {
        return isOfApx(type) ? 4 + (type - R_X86_64_CODE_4_GOTPCRELX) / REPEATED.length : 3;
    }

    private static boolean isOfApx(int type) {
        return type >= R_X86_64_CODE_4_GOTPCRELX && type <= R_X86_64_CODE_6_GOTPC32_TLSDESC;
    }

    @Override
    public int width(int type) {
        return type >= 0 && type < WIDTHS.length ? WIDTHS[type] : UNSUPPORTED;
    }

    @Override
    public Machine machine() {
        return X86.MACHINE;
    }

    @Override
    public boolean isOffsetInBlock(int type) {
        return type == R_X86_64_DTPOFF32 || type == R_X86_64_DTPOFF64;
    }

    @Override
    public boolean wantsFixedOffset(int type) {
        return plain(type) == R_X86_64_GOTTPOFF || type == R_X86_64_TPOFF32 || type == R_X86_64_TPOFF64;
    }

    @Override
    public boolean needsLowAddress(int type) {
        return type == R_X86_64_32 || type == R_X86_64_32S;
    }

    @Override
    public boolean isThreadLocal(int type) {
        int plain = plain(type);
        return (plain >= R_X86_64_DTPMOD64 && plain <= R_X86_64_TPOFF32) || plain == R_X86_64_GOTPC32_TLSDESC;
    }

    @Override
    public String name(int type) {
        String[] names = NAMES.split(" ", -1);
        return type >= 0 && type < names.length ? "R_X86_64_" + names[type] : "type " + Integer.toUnsignedString(type);
    }

    @Override
    public int named(String name) {
        for (int type = 0; type < WIDTHS.length; type++) {
            if (WIDTHS[type] != UNSUPPORTED && name(type).equals(name)) {
                return type;
            }
        }
        return UNSUPPORTED;
    }

    @Override
    public int bias() {
        return Integer.BYTES;
    }

    @Override
    public boolean mayBranch(int type) {
        return type == R_X86_64_PLT32
                || type == R_X86_64_PC32
                || type == R_X86_64_GOTPCREL
                || type == R_X86_64_GOTPCRELX;
    }

    @Override
    public Use useOf(int type) {
        return switch (plain(type)) {
            case R_X86_64_PLT32, R_X86_64_PLTOFF64 -> Use.CALL;
            case R_X86_64_GOTPCREL,
                    R_X86_64_GOTPCRELX,
                    R_X86_64_REX_GOTPCRELX,
                    R_X86_64_GOTPCREL64,
                    R_X86_64_GOT32,
                    R_X86_64_GOT64,
                    R_X86_64_GOTPLT64 -> Use.GOT_ENTRY;
            case R_X86_64_64 -> Use.WORD;
            default -> Use.FIXED;
        };
    }
}
