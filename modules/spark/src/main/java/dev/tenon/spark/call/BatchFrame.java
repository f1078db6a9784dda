package dev.tenon.spark.call;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.spark.code.ValueType;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** The {@code struct frame} of batch.c, which is followed by the arguments' buffers. */
final class BatchFrame {
    // enum outcome
    static final int SOME_NULLS = 1;
    static final int NEEDS_ROOM = 2;
    static final int FAILED = 3;

    // struct frame
    private static final long FUNCTION = 0;
    private static final long ROWS = 8;
    private static final long COLUMN_COUNT = 16;
    private static final long RESULT_FORMAT = 24;
    private static final long BITS = 40;
    private static final long OUT = 48;
    private static final long CAPACITY = 56;
    private static final long SIZE = 64;
    private static final long LENT = 72;
    private static final long COLUMNS = 512;

    // struct column
    private static final long FORMAT = 0;
    private static final long NAME = 16;
    private static final long NULL_COUNT = 32;
    private static final long BUFFER_COUNT = 40;
    private static final long BUFFERS = 48;
    private static final long COLUMN_SIZE = 256;

    /** What Arrow recommends for the start and the length of a buffer, so that vector code need not mind the end. */
    private static final long ALIGNMENT = 64;

    private BatchFrame() {}

    static MemorySegment write(Buffer buffer, long function, int rows, ArrowColumn[] arguments, ValueType result) {
        long at = aligned(COLUMNS + arguments.length * (COLUMN_SIZE + 2L * Long.BYTES));
        long size = at + ALIGNMENT;
        for (ArrowColumn argument : arguments) {
            for (int i = 0; i < argument.bufferCount(); i++) {
                size += aligned(argument.bufferSize(i));
            }
        }
        MemorySegment frame = buffer.atLeast(size);
        frame.set(JAVA_LONG, FUNCTION, function);
        frame.set(JAVA_LONG, ROWS, rows);
        frame.set(JAVA_LONG, COLUMN_COUNT, arguments.length);
        frame.setString(RESULT_FORMAT, result.arrowFormat);
        frame.set(JAVA_LONG, BITS, result.bits);
        long column = COLUMNS;
        for (int index = 0; index < arguments.length; index++, column += COLUMN_SIZE) {
            ArrowColumn argument = arguments[index];
            frame.setString(column + FORMAT, argument.valueType.arrowFormat);
            frame.setString(column + NAME, "_" + (index + 1));
            frame.set(JAVA_LONG, column + NULL_COUNT, argument.numNulls());
            frame.set(JAVA_LONG, column + BUFFER_COUNT, argument.bufferCount());
            for (int i = 0; i < argument.bufferCount(); i++) {
                frame.set(JAVA_LONG, column + BUFFERS + (long) i * Long.BYTES, frame.address() + at);
                MemorySegment.copy(argument.buffer(i), 0, frame, JAVA_BYTE, at, argument.bufferSize(i));
                at += aligned(argument.bufferSize(i));
            }
        }
        return frame;
    }

    static void setOut(MemorySegment frame, MemorySegment out) {
        frame.set(JAVA_LONG, OUT, out.address());
        frame.set(JAVA_LONG, CAPACITY, out.byteSize());
    }

    static long size(MemorySegment frame) {
        return frame.get(JAVA_LONG, SIZE);
    }

    /** Whether the function has moved some of the arguments, and not released them yet. */
    static boolean isLent(MemorySegment frame) {
        long lent = frame.get(JAVA_LONG, LENT);
        VarHandle.acquireFence();
        return lent != 0;
    }

    private static long aligned(long size) {
        return (size + ALIGNMENT - 1) & -ALIGNMENT;
    }
}
