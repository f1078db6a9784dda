package dev.tenon.jitlink.x86_64;

import dev.tenon.jitlink.machine.IndirectStubs;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/**
 * The stubs that stand for lazy and replaceable functions. They change no register but %r11, which no call preserves.
 */
final class X86IndirectStubs implements IndirectStubs {
    private static final HexFormat HEX = HexFormat.of();

    @Override
    public int lazySize() {
        return 16;
    }

    @Override
    public int unboundOffset() {
        return 6;
    }

    @Override
    public int tableSize() {
        return 32;
    }

    @Override
    public void putLazy(ByteBuffer code, long base, long slot, int entry, long common) {
        putDistance(code.put(HEX.parseHex("ff25")), base, slot); // jmp *slot(%rip)
        code.put((byte) 0x68).putInt(entry); // push $entry
        putDistance(code.put((byte) 0xe9), base, common); // jmp common
    }

    @Override
    public void putLazyCommon(ByteBuffer code, long base, long record) {
        putDistance(code.put(HEX.parseHex("41534c8d1d")), base, record); // push %r11; lea record(%rip),%r11
        code.put(HEX.parseHex("41ff23cccccccc")); // jmp *(%r11)
    }

    @Override
    public void putThroughTable(ByteBuffer code, long pointer, int row) {
        code.put(HEX.parseHex("49bb")).putLong(pointer); // movabs $pointer,%r11
        code.put(HEX.parseHex("4d8b1b41ffa3")).putInt(row * Long.BYTES); // mov (%r11),%r11; jmp *row(%r11)
        code.put(HEX.parseHex("cc".repeat(12)));
    }

    private static void putDistance(ByteBuffer code, long base, long target) {
        code.putInt(Math.toIntExact(target - (base + code.position() + Integer.BYTES)));
    }
}
