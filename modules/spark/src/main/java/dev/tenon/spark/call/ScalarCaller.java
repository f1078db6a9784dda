package dev.tenon.spark.call;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tenon.spark.code.ValueType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Calls a scalar function. Generated code sets each argument, calls the method for the result's type, and asks for null. */
public final class ScalarCaller extends Caller {
    /** The longest array that a JVM makes. */
    static final int LONGEST = Integer.MAX_VALUE - 16;

    /** A function that is not deterministic may want more room each time, but one that always does is broken. */
    private static final int MOST_CALLS = 8;

    private final long[] words;

    // By parameter.
    private final int[] firstWord;
    private final UTF8String[] texts;

    private final int[] textParameters;
    private final boolean returnsBytes;
    private final boolean hasNullFlag;
    private boolean wasNull;
    private byte[] bytes = {};

    public ScalarCaller(Shipment shipment) {
        super(shipment);
        List<ValueType> parameters = function.signature().parameters();
        words = new long[ScalarEntry.descriptorOf(function).argumentLayouts().size()];
        firstWord = new int[parameters.size()];
        for (int i = 1; i < firstWord.length; i++) {
            firstWord[i] = firstWord[i - 1] + (parameters.get(i - 1).isBytes() ? 2 : 1);
        }
        texts = new UTF8String[parameters.size()];
        Arrays.fill(texts, UTF8String.EMPTY_UTF8);
        textParameters = IntStream.range(0, parameters.size())
                .filter(i -> parameters.get(i).isBytes())
                .toArray();
        returnsBytes = function.signature().result().isBytes();
        hasNullFlag = function.hasNullFlag();
    }

    public void setBoolean(int parameter, boolean value) {
        setLong(parameter, value ? 1 : 0);
    }

    /** For integers of any width. */
    public void setLong(int parameter, long value) {
        words[firstWord[parameter]] = value;
    }

    public void setFloat(int parameter, float value) {
        setLong(parameter, Float.floatToRawIntBits(value));
    }

    public void setDouble(int parameter, double value) {
        setLong(parameter, Double.doubleToRawLongBits(value));
    }

    public void setString(int parameter, UTF8String value) {
        texts[parameter] = value;
    }

    public void setBinary(int parameter, byte[] value) {
        setString(parameter, UTF8String.fromBytes(value));
    }

    /** LLVM defines only the lowest bit. */
    public boolean callBoolean() {
        return (call() & 1) != 0;
    }

    /** For integers of any width. */
    public long callLong() {
        return call();
    }

    public float callFloat() {
        return Float.intBitsToFloat((int) call());
    }

    public double callDouble() {
        return Double.longBitsToDouble(call());
    }

    public UTF8String callString() {
        return UTF8String.fromBytes(callBinary());
    }

    public byte[] callBinary() {
        call();
        return bytes;
    }

    /** Whether the last call's result stands for null. */
    public boolean wasNull() {
        return wasNull;
    }

    @Override
    public @Nullable Object callBoxed(@Nullable Object[] arguments) {
        for (int i = 0; i < arguments.length; i++) {
            Object value = arguments[i];
            if (value == null) {
                return null;
            }
            switch (function.signature().parameters().get(i)) {
                case BOOLEAN -> setBoolean(i, (Boolean) value);
                case FLOAT -> setFloat(i, (Float) value);
                case DOUBLE -> setDouble(i, (Double) value);
                case STRING -> setString(i, (UTF8String) value);
                case BINARY -> setBinary(i, (byte[]) value);
                default -> setLong(i, ((Number) value).longValue());
            }
        }
        Object result = switch (function.signature().result()) {
            case BOOLEAN -> callBoolean();
            case BYTE -> (byte) callLong();
            case SHORT -> (short) callLong();
            case INT, DATE -> (int) callLong();
            case LONG, TIMESTAMP, TIMESTAMP_NTZ -> callLong();
            case FLOAT -> callFloat();
            case DOUBLE -> callDouble();
            case STRING -> callString();
            case BINARY -> callBinary();
        };
        return wasNull ? null : result;
    }

    @Override
    long attempt(Hold hold) throws Throwable {
        if (textParameters.length > 0) {
            copyTexts(hold.arguments);
        }
        if (returnsBytes) {
            return callForBytes(hold);
        }
        return hasNullFlag ? callWithNullFlag(hold) : hold.link.scalar().call(words);
    }

    /** Each is followed by a NUL, for C's functions of strings. */
    private void copyTexts(Buffer buffer) {
        long size = 0;
        for (int parameter : textParameters) {
            size += texts[parameter].numBytes() + 1L;
        }
        MemorySegment memory = buffer.atLeast(size);
        long at = 0;
        for (int parameter : textParameters) {
            UTF8String text = texts[parameter];
            words[firstWord[parameter]] = memory.address() + at;
            words[firstWord[parameter] + 1] = text.numBytes();
            text.writeToMemory(null, memory.address() + at);
            at += text.numBytes();
            memory.set(JAVA_BYTE, at++, (byte) 0);
        }
    }

    private long callWithNullFlag(Hold hold) throws Throwable {
        MemorySegment flag = hold.results.atLeast(1);
        flag.set(JAVA_BYTE, 0, (byte) 0);
        words[words.length - 1] = flag.address();
        long result = hold.link.scalar().call(words);
        wasNull = flag.get(JAVA_BYTE, 0) != 0;
        return result;
    }

    private long callForBytes(Hold hold) throws Throwable {
        long length = 1;
        for (int calls = 0; calls < MOST_CALLS; calls++) {
            MemorySegment out = hold.results.atLeast(length + 1);
            words[words.length - 2] = out.address();
            words[words.length - 1] = out.byteSize();
            length = hold.link.scalar().call(words);
            if (length < -1 || length > LONGEST) {
                throw function.error(
                        "it returned the length " + length + ", which is neither -1 nor one that Spark can hold");
            }
            // Where the result just fits, snprintf would have cut it for the sake of its NUL.
            if (length < out.byteSize()) {
                wasNull = length < 0;
                bytes = new byte[Math.max(0, (int) length)];
                MemorySegment.copy(out, JAVA_BYTE, 0, bytes, 0, bytes.length);
                return length;
            }
        }
        throw function.error(
                "it asked for more room " + MOST_CALLS + " times for one result, last for " + length + " bytes");
    }
}
