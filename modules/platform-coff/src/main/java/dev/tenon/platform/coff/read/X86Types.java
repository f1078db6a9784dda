package dev.tenon.platform.coff.read;

import dev.tenon.jitlink.object.Relocation;
import java.util.List;

/** The relocation types for x86-64, less their {@code IMAGE_REL_AMD64_} prefix. */
public final class X86Types implements Relocation.Types {
    public static final X86Types ALL = new X86Types();

    public static final int ABSOLUTE = 0;
    public static final int ADDR64 = 1;
    public static final int ADDR32 = 2;
    public static final int ADDR32NB = 3;
    /** The next five are for a field that has that many more bytes of its instruction after it. */
    public static final int REL32 = 4;

    public static final int REL32_5 = 9;
    public static final int SECTION = 10;
    public static final int SECREL = 11;
    public static final int SECREL7 = 12;
    public static final int SECREL7_MASK = 0x7f;

    private static final String PREFIX = "IMAGE_REL_AMD64_";
    /** By type. The unsupported ones are for managed code, or for no compiler at all; lld refuses them too. */
    private static final byte[] WIDTHS = {0, 8, 4, 4, 4, 4, 4, 4, 4, 4, 2, 4, 1};

    private static final String NAMES = "ABSOLUTE ADDR64 ADDR32 ADDR32NB REL32 REL32_1 REL32_2 REL32_3 REL32_4 REL32_5"
            + " SECTION SECREL SECREL7 TOKEN SREL32 PAIR SSPAN32";

    private X86Types() {}

    @Override
    public int width(int type) {
        return type >= 0 && type < WIDTHS.length ? WIDTHS[type] : UNSUPPORTED;
    }

    @Override
    public String name(int type) {
        String[] names = NAMES.split(" ", -1);
        return type >= 0 && type < names.length ? PREFIX + names[type] : "type " + type;
    }

    @Override
    public int named(String name) {
        int type =
                name.startsWith(PREFIX) ? List.of(NAMES.split(" ", -1)).indexOf(name.substring(PREFIX.length())) : -1;
        return width(type) == UNSUPPORTED ? UNSUPPORTED : type;
    }

    @Override
    public boolean mayBranch(int type) {
        return type == REL32;
    }
}
