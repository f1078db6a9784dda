package dev.tenon.platform.elf.executable;

import dev.tenon.core.link.Input;
import dev.tenon.core.link.Limits;
import dev.tenon.core.link.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** The buffers in which an executable's tables are put together. */
final class Tables {
    private Tables() {}

    static ByteBuffer of(long size) {
        if (size > Input.MAX_SIZE) {
            throw Limits.exceeded(Origin.NONE, "a table of the program has too many bytes", Input.MAX_SIZE);
        }
        return ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
    }
}
