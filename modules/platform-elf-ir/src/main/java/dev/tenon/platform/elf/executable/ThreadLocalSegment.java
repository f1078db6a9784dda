package dev.tenon.platform.elf.executable;

import dev.tenon.host.Alignment;
import dev.tenon.host.DynamicLoader.TlsAddress;
import dev.tenon.host.DynamicLoader.TlsBlock;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** An executable's thread-locals: the blocks of all parts, one after the other, which the loader gives module 1. */
final class ThreadLocalSegment {
    private final Abi abi;
    long size;
    long alignment = 1;
    byte[] initial = {};
    private long added;

    ThreadLocalSegment(Abi abi) {
        this.abi = abi;
    }

    /** Every block is announced before the first is added, and in the same order. */
    void expect(long blockSize, long blockAlignment) {
        size = Alignment.roundUp(size, blockAlignment) + blockSize;
        alignment = Math.max(alignment, blockAlignment);
    }

    TlsBlock add(ByteBuffer values, long blockSize, long blockAlignment) {
        long offset = Alignment.roundUp(added, blockAlignment);
        added = offset + blockSize;
        if (values.limit() > 0) {
            initial = Arrays.copyOf(initial, (int) offset + values.limit());
            values.get(0, initial, (int) offset, values.limit());
        }
        return new Share(new TlsAddress(1, offset, abi.threadLocalsFromPointer(size, alignment) + offset));
    }

    private record Share(TlsAddress start) implements TlsBlock {
        @Override
        public String path() {
            return "";
        }

        @Override
        public void tryToFix() {}

        @Override
        public void close() {}
    }
}
