package dev.tenon.platform.macho.read;

import dev.tenon.jitlink.aarch64.AArch64;
import dev.tenon.jitlink.machine.Machine;
import java.nio.ByteBuffer;
import java.util.List;

/** The relocations and the compact frames of arm64. */
public final class ArmTypes implements MachOMachine {
    static final MachOMachine ALL = new ArmTypes();

    public static final int PAGE21 = 1;
    public static final int BRANCH26 = 2;
    public static final int GOT_LOAD_PAGE21 = 3;
    public static final int POINTER_TO_GOT = 4;
    public static final int PAGEOFF12 = 6;
    public static final int GOT_LOAD_PAGEOFF12 = 7;
    public static final int TLVP_LOAD_PAGEOFF12 = 8;
    public static final int TLVP_LOAD_PAGE21 = 9;

    private static final String PREFIX = "ARM64_RELOC_";
    private static final List<String> NAMES =
            List.of(("UNSIGNED PAGE21 BRANCH26 GOT_LOAD_PAGE21 POINTER_TO_GOT SUBTRACTOR"
                            + " PAGEOFF12 GOT_LOAD_PAGEOFF12 TLVP_LOAD_PAGEOFF12 TLVP_LOAD_PAGE21 UNSIGNED_32 SUBTRACTOR_32 DELTA"
                            + " DELTA_32")
                    .split(" ", -1));
    private static final int INVALID = 0x100;

    private static final int FRAMELESS = 2;
    private static final int FRAME = 4;
    private static final int FRAME_POINTER = 29;
    private static final int LINK_REGISTER = 30;
    private static final int STACK_POINTER = 31;

    /** By bit of an encoding: DWARF's number of the first of a pair of saved registers, x19 to x28 and d8 to d15. */
    private static final List<Integer> SAVED_PAIRS = List.of(19, 21, 23, 25, 27, 0, 0, 0, 72, 74, 76, 78);

    private ArmTypes() {}

    @Override
    public Machine machine() {
        return AArch64.MACHINE;
    }

    /** The high digit is r_type. The low one is r_extern, r_length and r_pcrel, which each type has its own of. */
    @Override
    public int typeOf(long row) {
        int bits = (int) (row >>> 56);
        return switch (bits) {
            case 0x06, 0x0e -> UNSIGNED;
            case 0x04, 0x0c -> UNSIGNED_32;
            case 0x16, 0x1e -> SUBTRACTOR;
            case 0x14, 0x1c -> SUBTRACTOR_32;
            case 0x2d -> BRANCH26;
            case 0x3d -> PAGE21;
            case 0x4c -> PAGEOFF12;
            case 0x5d -> GOT_LOAD_PAGE21;
            case 0x6c -> GOT_LOAD_PAGEOFF12;
            case 0x7d -> POINTER_TO_GOT;
            case 0x8d -> TLVP_LOAD_PAGE21;
            case 0x9c -> TLVP_LOAD_PAGEOFF12;
            case 0xa4 -> ADDEND;
            default -> INVALID | bits;
        };
    }

    @Override
    public long addendOf(int type, long field) {
        return type == UNSIGNED || type == UNSIGNED_32 ? field : 0;
    }

    @Override
    public int width(int type) {
        if (type == UNSIGNED || type == SUBTRACTOR || type == DELTA) {
            return Long.BYTES;
        }
        return type >= 0 && type < NAMES.size() ? Integer.BYTES : UNSUPPORTED;
    }

    @Override
    public String name(int type) {
        if (type == ADDEND) {
            return PREFIX + "ADDEND";
        }
        return type < NAMES.size() ? PREFIX + NAMES.get(type) : "type " + ((type & 0xff) >>> 4);
    }

    @Override
    public int named(String name) {
        return name.startsWith(PREFIX) ? NAMES.indexOf(name.substring(PREFIX.length())) : UNSUPPORTED;
    }

    @Override
    public boolean mayBranch(int type) {
        return type == BRANCH26;
    }

    @Override
    public boolean isCompact(int encoding) {
        return FrameEncoding.mode(encoding) == FRAMELESS || FrameEncoding.mode(encoding) == FRAME;
    }

    @Override
    public int returnColumn() {
        return LINK_REGISTER;
    }

    /** Saved registers lie one below the other, from the top of the frame. */
    @Override
    public boolean putFrame(int encoding, ByteBuffer function, ByteBuffer out) {
        int words = 0;
        if (FrameEncoding.mode(encoding) == FRAME) {
            FrameEncoding.putFrameAddress(FRAME_POINTER, 2 * Long.BYTES, out);
            FrameEncoding.putSaved(LINK_REGISTER, ++words, out);
            FrameEncoding.putSaved(FRAME_POINTER, ++words, out);
        } else {
            FrameEncoding.putFrameAddress(STACK_POINTER, 16L * ((encoding >>> 12) & 0xfff), out);
        }
        for (int bit = 0; bit < SAVED_PAIRS.size(); bit++) {
            if ((encoding >>> bit & 1) != 0) {
                if (SAVED_PAIRS.get(bit) == 0) {
                    return false;
                }
                FrameEncoding.putSaved(SAVED_PAIRS.get(bit), ++words, out);
                FrameEncoding.putSaved(SAVED_PAIRS.get(bit) + 1, ++words, out);
            }
        }
        return true;
    }
}
