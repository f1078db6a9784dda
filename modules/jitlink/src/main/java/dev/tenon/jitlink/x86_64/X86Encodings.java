package dev.tenon.jitlink.x86_64;

import dev.tenon.jitlink.machine.Encodings;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;

/** Reads the opcode backwards from a field. */
final class X86Encodings implements Encodings {
    static final Encodings INSTANCE = new X86Encodings();

    private static final int OPERAND_SIZE_PREFIX = 0x66;

    /** The long no-ops, int3, and the prefixes with which assemblers stretch them. */
    private static final List<String> PADDING =
            List.of("0f1f840000000000", "0f1f8000000000", "0f1f440000", "0f1f4000", "0f1f00", "90", "cc", "66", "2e");

    private X86Encodings() {}

    @Override
    public boolean isDistance(ByteBuffer code, int start, int field) {
        return CodePointers.isBranch(code, start, field) || followsModRm(code, start, field);
    }

    private static boolean followsModRm(ByteBuffer code, int start, int field) {
        return field > start + 1 && (code.get(field - 1) & 0xc7) == 5;
    }

    @Override
    public int bytesAfter(ByteBuffer code, int start, int field) {
        int before = field > start + 2 ? code.get(field - 3) & 0xff : 0;
        if (!followsModRm(code, start, field) || before == 0x0f) {
            return 0;
        }
        int wide = before == OPERAND_SIZE_PREFIX ? Short.BYTES : Integer.BYTES;
        boolean test = (code.get(field - 1) & 0x38) == 0;
        return switch (code.get(field - 2) & 0xff) {
            case 0x6b, 0x80, 0x83, 0xc0, 0xc1, 0xc6 -> 1;
            case 0x69, 0x81, 0xc7 -> wide;
            case 0xf6 -> test ? 1 : 0;
            case 0xf7 -> test ? wide : 0;
            default -> 0;
        };
    }

    @Override
    public int endWithoutPadding(ByteBuffer code, int start, int end) {
        int last = end;
        for (int i = 0; i < PADDING.size(); i++) {
            ByteBuffer filler = ByteBuffer.wrap(HexFormat.of().parseHex(PADDING.get(i)));
            if (last - start > filler.limit()
                    && code.slice(last - filler.limit(), filler.limit()).equals(filler)) {
                last -= filler.limit();
                i = -1;
            }
        }
        return last;
    }
}
