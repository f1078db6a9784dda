package dev.tenon.spark.code;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/** A type of Spark's that can be passed to native code and back. */
public enum ValueType {
    BOOLEAN("b", 1, "i1"),
    BYTE("c", 8, "i8"),
    SHORT("s", 16, "i16"),
    INT("i", 32, "i32"),
    LONG("l", 64, "i64"),
    FLOAT("f", 32, "float"),
    DOUBLE("g", 64, "double"),
    DATE("tdD", 32, "i32"),
    TIMESTAMP("tsu:UTC", 64, "i64"),
    TIMESTAMP_NTZ("tsu:", 64, "i64"),
    STRING("u", 0, "ptr, i64"),
    BINARY("z", 0, "ptr, i64");

    /** Its format string in Arrow's C data interface. */
    public final String arrowFormat;

    /** The width of a value in an Arrow array, or 0 if that varies. */
    public final int bits;

    /** What a scalar function takes for it, in LLVM's words. */
    final String irParameters;

    ValueType(String arrowFormat, int bits, String irParameters) {
        this.arrowFormat = arrowFormat;
        this.bits = bits;
        this.irParameters = irParameters;
    }

    public static Optional<ValueType> of(DataType type) {
        return Stream.of(values())
                .filter(value -> value.sparkType().equals(type))
                .findFirst();
    }

    public boolean isBytes() {
        return bits == 0;
    }

    public DataType sparkType() {
        return switch (this) {
            case BOOLEAN -> DataTypes.BooleanType;
            case BYTE -> DataTypes.ByteType;
            case SHORT -> DataTypes.ShortType;
            case INT -> DataTypes.IntegerType;
            case LONG -> DataTypes.LongType;
            case FLOAT -> DataTypes.FloatType;
            case DOUBLE -> DataTypes.DoubleType;
            case DATE -> DataTypes.DateType;
            case TIMESTAMP -> DataTypes.TimestampType;
            case TIMESTAMP_NTZ -> DataTypes.TimestampNTZType;
            case STRING -> DataTypes.StringType;
            case BINARY -> DataTypes.BinaryType;
        };
    }

    /** Its name in SQL. */
    public String sql() {
        return sparkType().simpleString();
    }
}
