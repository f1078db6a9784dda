package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** What the compiler says to a request: the size of the rest, and a result or a failure. One that went astray may say anything. */
final class Answer {
    private static final byte RESULT = (byte) 0xA2;
    private static final byte FAILURE = (byte) 0xA3;

    private Answer() {}

    /** The size of the whole answer that begins with these four bytes or more. */
    static long sizeOf(byte[] start) {
        return Integer.BYTES + Integer.toUnsignedLong(ByteBuffer.wrap(start).getInt());
    }

    static byte[] resultOf(byte[] answer) throws CompileFailure {
        ByteBuffer in = ByteBuffer.wrap(answer).position(Integer.BYTES);
        try {
            byte tag = sizeOf(answer) == answer.length ? in.get() : 0;
            if (tag == RESULT) {
                return Arrays.copyOfRange(answer, in.position(), answer.length);
            } else if (tag == FAILURE) {
                throw new CompileFailure(Problem.Kind.valueOf(readText(answer, in)), in.getInt(), readText(answer, in));
            }
        } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException _) {
            // As for any other tag.
        }
        throw astray();
    }

    /** Takes apart a result that ends with what signatures.c lists. */
    static Compiler.Compiled withSignatures(byte[] result) throws CompileFailure {
        int end = result.length - Integer.BYTES;
        int size = end < 0 ? -1 : ByteBuffer.wrap(result).getInt(end);
        if (size < 0 || size > end) {
            throw astray();
        }
        String[] words = new String(result, end - size, size, UTF_8).split("\0", -1);
        Map<String, String> signatures = new HashMap<>();
        for (int i = 1; i < words.length; i += 2) {
            signatures.put(words[i - 1], words[i]);
        }
        return new Compiler.Compiled(Arrays.copyOf(result, end - size), signatures);
    }

    private static CompileFailure astray() {
        return new CompileFailure(
                Problem.Kind.UNIT_FAILED, "LLVM went astray while compiling this, which may be corrupt");
    }

    private static String readText(byte[] answer, ByteBuffer in) {
        int length = in.getInt();
        String text = new String(answer, in.position(), length, UTF_8);
        in.position(in.position() + length);
        return text.stripTrailing();
    }
}
