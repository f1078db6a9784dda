package dev.tenon.spark.call;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.tenon.spark.code.ValueType;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * A column in Arrow's layout on the Java heap, where neither a crash nor an unloading can take it from Spark. It is used
 * again for each batch: {@link #reset}, and then each row is set, in order.
 */
public final class ArrowColumn extends ColumnVector {
    private static final VarHandle SHORTS =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.nativeOrder());
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    public final ValueType valueType;
    private byte[] validity = {};

    /** Or the offsets, for a type whose width varies. */
    private byte[] values = {};

    private byte[] bytes = {};
    private int rows;
    private int nulls;
    private @Nullable String fault;

    public ArrowColumn(ValueType type) {
        super(type.sparkType());
        valueType = type;
    }

    public void reset(int rowCount) {
        resize(rowCount);
        Arrays.fill(validity, 0, bufferSize(0), (byte) -1);
        nulls = 0;
        fault = null;
        if (valueType.isBytes()) {
            setInt(0, 0);
        }
    }

    /** Makes room for more rows, and returns the first of them. */
    public int extend(int count) {
        int first = rows;
        int filled = bufferSize(0); // The spare bits of its last byte are still set.
        resize(first + count);
        Arrays.fill(validity, filled, bufferSize(0), (byte) -1);
        return first;
    }

    private void resize(int rowCount) {
        rows = rowCount;
        validity = withRoom(validity, bufferSize(0));
        values = withRoom(values, bufferSize(1));
    }

    private static byte[] withRoom(byte[] array, int size) {
        return size <= array.length
                ? array
                : Arrays.copyOf(array, (int) Math.max(size, Math.min(2L * array.length, ScalarCaller.LONGEST)));
    }

    /** Why a function cannot be given what has been set, if so. */
    @Nullable
    String fault() {
        return fault;
    }

    int bufferCount() {
        return valueType.isBytes() ? 3 : 2;
    }

    byte[] buffer(int index) {
        return index == 0 ? validity : index == 1 ? values : bytes;
    }

    int bufferSize(int index) {
        return switch (index) {
            case 0 -> (rows + 7) / 8;
            case 1 ->
                Math.toIntExact(
                        valueType.isBytes() ? (rows + 1L) * Integer.BYTES : ((long) rows * valueType.bits + 7) / 8);
            default -> getInt(rows);
        };
    }

    /** Its value becomes zero or empty, so that a function that pays no heed to nulls sees nothing of an earlier batch. */
    public void setNull(int row) {
        setBit(validity, row, false);
        nulls++;
        switch (valueType.bits) {
            case 0 -> setInt(row + 1, getInt(row));
            case 1 -> setBoolean(row, false);
            case 8 -> setByte(row, (byte) 0);
            case 16 -> setShort(row, (short) 0);
            case 32 -> setInt(row, 0);
            default -> setLong(row, 0);
        }
    }

    public void setBoolean(int row, boolean value) {
        setBit(values, row, value);
    }

    public void setByte(int row, byte value) {
        values[row] = value;
    }

    public void setShort(int row, short value) {
        SHORTS.set(values, row * Short.BYTES, value);
    }

    public void setInt(int row, int value) {
        INTS.set(values, row * Integer.BYTES, value);
    }

    public void setLong(int row, long value) {
        LONGS.set(values, row * Long.BYTES, value);
    }

    public void setFloat(int row, float value) {
        setInt(row, Float.floatToRawIntBits(value));
    }

    public void setDouble(int row, double value) {
        setLong(row, Double.doubleToRawLongBits(value));
    }

    /** A string of Spark's may have any bytes, whereas Arrow's libraries rely on UTF-8 without looking. */
    public void setString(int row, UTF8String value) {
        if (!value.isValid()) {
            fault = "is not valid UTF-8, as a string in Arrow must be; pass it through make_valid_utf8, or as binary";
        }
        setBytes(row, value);
    }

    public void setBinary(int row, byte[] value) {
        setBytes(row, UTF8String.fromBytes(value));
    }

    private void setBytes(int row, UTF8String value) {
        int start = getInt(row);
        if (value.numBytes() > ScalarCaller.LONGEST - start) {
            fault = "has more than 2 GiB in one batch";
            setNull(row);
            return;
        }
        bytes = withRoom(bytes, start + value.numBytes());
        value.writeToMemory(bytes, (long) Platform.BYTE_ARRAY_OFFSET + start);
        setInt(row + 1, start + value.numBytes());
    }

    /** Sets rows to a vector's first ones, unless that takes more than a plain copy. Says whether it has. */
    public boolean setAll(int first, ColumnVector from, int count) {
        if (from.hasNull()) {
            return false;
        }
        int width = valueType.bits / Byte.SIZE;
        byte[] to = values;
        int at = first * width;
        if (width > 0 && from instanceof ArrowColumn same) {
            System.arraycopy(same.values, 0, to, at, count * width);
            return true;
        }
        // A loop for each type, which the JIT can vectorize.
        switch (valueType) {
            case INT, DATE -> {
                for (int row = 0; row < count; row++) {
                    INTS.set(to, at + row * Integer.BYTES, from.getInt(row));
                }
            }
            case LONG, TIMESTAMP, TIMESTAMP_NTZ -> {
                for (int row = 0; row < count; row++) {
                    LONGS.set(to, at + row * Long.BYTES, from.getLong(row));
                }
            }
            case DOUBLE -> {
                for (int row = 0; row < count; row++) {
                    LONGS.set(to, at + row * Long.BYTES, Double.doubleToRawLongBits(from.getDouble(row)));
                }
            }
            default -> {
                return false;
            }
        }
        return true;
    }

    void setBoxed(int row, @Nullable Object value) {
        if (value == null) {
            setNull(row);
            return;
        }
        switch (valueType) {
            case BOOLEAN -> setBoolean(row, (Boolean) value);
            case BYTE -> setByte(row, (Byte) value);
            case SHORT -> setShort(row, (Short) value);
            case INT, DATE -> setInt(row, (Integer) value);
            case LONG, TIMESTAMP, TIMESTAMP_NTZ -> setLong(row, (Long) value);
            case FLOAT -> setFloat(row, (Float) value);
            case DOUBLE -> setDouble(row, (Double) value);
            case STRING -> setString(row, (UTF8String) value);
            case BINARY -> setBinary(row, (byte[]) value);
        }
    }

    /** The object outlasts the batch. */
    @Nullable
    Object getBoxed(int row) {
        if (isNullAt(row)) {
            return null;
        }
        return switch (valueType) {
            case BOOLEAN -> getBoolean(row);
            case BYTE -> getByte(row);
            case SHORT -> getShort(row);
            case INT, DATE -> getInt(row);
            case LONG, TIMESTAMP, TIMESTAMP_NTZ -> getLong(row);
            case FLOAT -> getFloat(row);
            case DOUBLE -> getDouble(row);
            case STRING -> UTF8String.fromBytes(bytesAt(row));
            case BINARY -> bytesAt(row);
        };
    }

    /** Takes what batch.c has written. Returns false if the offsets are not in order, since Spark would not check them. */
    boolean read(MemorySegment out, int rowCount, boolean hasNulls) {
        reset(rowCount);
        if (hasNulls) {
            MemorySegment.copy(out, JAVA_BYTE, 0, validity, 0, bufferSize(0));
            for (int row = 0; row < rows; row++) {
                nulls += getBit(validity, row) ? 0 : 1;
            }
        }
        MemorySegment.copy(out, JAVA_BYTE, bufferSize(0), values, 0, bufferSize(1));
        if (!valueType.isBytes()) {
            return true;
        }
        int first = getInt(0);
        int previous = first;
        for (int row = 0; row <= rows; row++) {
            int offset = getInt(row);
            if (first < 0 || offset < previous) {
                return false;
            }
            setInt(row, offset - first);
            previous = offset;
        }
        bytes = withRoom(bytes, bufferSize(2));
        MemorySegment.copy(out, JAVA_BYTE, (long) bufferSize(0) + bufferSize(1), bytes, 0, bufferSize(2));
        return true;
    }

    /** Moves each row to the place that it has in a larger batch, whose other rows become null. The places ascend. */
    public void spread(int[] places, int rowCount) {
        int from = rows - 1;
        int width = valueType.bits / Byte.SIZE;
        nulls += rowCount - rows;
        resize(rowCount);
        for (int row = rowCount - 1; row >= 0; row--) {
            boolean present = from >= 0 && places[from] == row;
            setBit(validity, row, present && getBit(validity, from));
            if (valueType.isBytes()) {
                setInt(row + 1, getInt(from + 1));
            } else if (present && valueType == ValueType.BOOLEAN) {
                setBoolean(row, getBoolean(from));
            } else if (present) {
                System.arraycopy(values, from * width, values, row * width, width);
            }
            from -= present ? 1 : 0;
        }
    }

    private static boolean getBit(byte[] bits, int index) {
        return ((bits[index >> 3] >> (index & 7)) & 1) != 0;
    }

    private static void setBit(byte[] bits, int index, boolean value) {
        int mask = 1 << (index & 7);
        bits[index >> 3] = (byte) (value ? bits[index >> 3] | mask : bits[index >> 3] & ~mask);
    }

    @Override
    public boolean hasNull() {
        return nulls > 0;
    }

    @Override
    public int numNulls() {
        return nulls;
    }

    @Override
    public boolean isNullAt(int row) {
        return nulls > 0 && !getBit(validity, row);
    }

    @Override
    public boolean getBoolean(int row) {
        return getBit(values, row);
    }

    @Override
    public byte getByte(int row) {
        return values[row];
    }

    @Override
    public short getShort(int row) {
        return (short) SHORTS.get(values, row * Short.BYTES);
    }

    @Override
    public int getInt(int row) {
        return (int) INTS.get(values, row * Integer.BYTES);
    }

    @Override
    public long getLong(int row) {
        return (long) LONGS.get(values, row * Long.BYTES);
    }

    @Override
    public float getFloat(int row) {
        return Float.intBitsToFloat(getInt(row));
    }

    @Override
    public double getDouble(int row) {
        return Double.longBitsToDouble(getLong(row));
    }

    @Override
    public @Nullable UTF8String getUTF8String(int row) {
        return isNullAt(row) ? null : UTF8String.fromBytes(bytes, getInt(row), getInt(row + 1) - getInt(row));
    }

    @Override
    public byte @Nullable [] getBinary(int row) {
        return isNullAt(row) ? null : bytesAt(row);
    }

    private byte[] bytesAt(int row) {
        return Arrays.copyOfRange(bytes, getInt(row), getInt(row + 1));
    }

    @Override
    public ColumnarArray getArray(int row) {
        throw isOtherType();
    }

    @Override
    public ColumnarMap getMap(int row) {
        throw isOtherType();
    }

    @Override
    public Decimal getDecimal(int row, int precision, int scale) {
        throw isOtherType();
    }

    @Override
    public ColumnVector getChild(int ordinal) {
        throw isOtherType();
    }

    private UnsupportedOperationException isOtherType() {
        return new UnsupportedOperationException("the column's type is " + valueType.sql());
    }

    @Override
    public void close() {}
}
