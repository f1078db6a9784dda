package dev.tenon.host.llvm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.host.NativeMemory;
import dev.tenon.stubs.llvm.Llvm;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;

/** Native memory for one call's arguments and results, and ways to read what LLVM hands back. */
final class Scratch implements AutoCloseable {
    private final Arena arena = Arena.ofConfined();

    long string(String text) {
        return arena.allocateFrom(text).address();
    }

    long copy(byte[] bytes) {
        return arena.allocateFrom(ValueLayout.JAVA_BYTE, bytes).address();
    }

    /** Zeroed words for LLVM to fill. */
    long words(int count) {
        return arena.allocate(ValueLayout.JAVA_LONG, count).address();
    }

    @Override
    public void close() {
        arena.close();
    }

    static boolean isTrue(long llvmBool) {
        return (int) llvmBool != 0;
    }

    static long wordAt(long words, int index) {
        return NativeMemory.getLong(words + (long) index * Long.BYTES);
    }

    static byte[] bytesAt(long address, long length) {
        return NativeMemory.segment(address, length).toArray(ValueLayout.JAVA_BYTE);
    }

    static String textAt(long address, long length) {
        return new String(bytesAt(address, length), UTF_8);
    }

    /** Reads and frees a string that the caller owns. */
    static String takeMessage(long message) {
        String text = NativeMemory.getString(message);
        Llvm.LLVMDisposeMessage(message);
        return text;
    }

    /** Reads and frees a memory buffer. */
    static byte[] takeBuffer(long buffer) {
        try {
            return bytesAt(Llvm.LLVMGetBufferStart(buffer), Llvm.LLVMGetBufferSize(buffer));
        } finally {
            Llvm.LLVMDisposeMemoryBuffer(buffer);
        }
    }
}
