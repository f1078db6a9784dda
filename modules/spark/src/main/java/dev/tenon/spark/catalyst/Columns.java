package dev.tenon.spark.catalyst;

import dev.tenon.spark.call.ArrowColumn;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Copies Spark's values into Arrow's layout. */
final class Columns {
    private Columns() {}

    static void copy(InternalRow from, int field, ArrowColumn to, int row) {
        if (from.isNullAt(field)) {
            to.setNull(row);
            return;
        }
        switch (to.valueType) {
            case BOOLEAN -> to.setBoolean(row, from.getBoolean(field));
            case BYTE -> to.setByte(row, from.getByte(field));
            case SHORT -> to.setShort(row, from.getShort(field));
            case INT, DATE -> to.setInt(row, from.getInt(field));
            case LONG, TIMESTAMP, TIMESTAMP_NTZ -> to.setLong(row, from.getLong(field));
            case FLOAT -> to.setFloat(row, from.getFloat(field));
            case DOUBLE -> to.setDouble(row, from.getDouble(field));
            case STRING -> to.setString(row, from.getUTF8String(field));
            case BINARY -> to.setBinary(row, from.getBinary(field));
        }
    }

    /** Appends the rows at these places, or the first ones. */
    static void append(ColumnVector from, int @Nullable [] places, int count, ArrowColumn to) {
        int first = to.extend(count);
        if (places == null && to.setAll(first, from, count)) {
            return;
        }
        for (int i = 0; i < count; i++) {
            int row = first + i;
            int place = places == null ? i : places[i];
            if (from.isNullAt(place)) {
                to.setNull(row);
                continue;
            }
            switch (to.valueType) {
                case BOOLEAN -> to.setBoolean(row, from.getBoolean(place));
                case BYTE -> to.setByte(row, from.getByte(place));
                case SHORT -> to.setShort(row, from.getShort(place));
                case INT, DATE -> to.setInt(row, from.getInt(place));
                case LONG, TIMESTAMP, TIMESTAMP_NTZ -> to.setLong(row, from.getLong(place));
                case FLOAT -> to.setFloat(row, from.getFloat(place));
                case DOUBLE -> to.setDouble(row, from.getDouble(place));
                case STRING -> to.setString(row, from.getUTF8String(place));
                case BINARY -> to.setBinary(row, from.getBinary(place));
            }
        }
    }
}
