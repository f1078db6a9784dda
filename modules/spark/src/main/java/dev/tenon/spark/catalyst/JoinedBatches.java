package dev.tenon.spark.catalyst;

import dev.tenon.spark.call.ArrowColumn;
import dev.tenon.spark.code.ValueType;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/**
 * Joins a source's batches into larger ones, for an isolated function. When every core is busy, the trip to its process
 * costs as much as reading a few thousand rows of one column.
 */
final class JoinedBatches implements java.util.Iterator<ColumnarBatch> {
    private static final int ENOUGH_ROWS = 32_768;

    /** Copying more columns than this, or strings, would cost more than the trips do. */
    private static final int MOST_COLUMNS = 4;

    private final Iterator<ColumnarBatch> input;
    private final ArrowColumn[] columns;

    JoinedBatches(Iterator<ColumnarBatch> input, List<Attribute> output) {
        this.input = input;
        columns = output.stream()
                .map(column -> new ArrowColumn(typeOf(column).orElseThrow()))
                .toArray(ArrowColumn[]::new);
    }

    static boolean paysFor(List<Attribute> output) {
        return output.size() <= MOST_COLUMNS
                && output.stream().allMatch(column -> typeOf(column).isPresent());
    }

    private static Optional<ValueType> typeOf(Attribute column) {
        return ValueType.of(column.dataType()).filter(type -> !type.isBytes());
    }

    @Override
    public boolean hasNext() {
        return input.hasNext();
    }

    @Override
    public ColumnarBatch next() {
        for (ArrowColumn column : columns) {
            column.reset(0);
        }
        int rows = 0;
        do {
            ColumnarBatch batch = input.next();
            for (int i = 0; i < columns.length; i++) {
                Columns.append(batch.column(i), null, batch.numRows(), columns[i]);
            }
            rows += batch.numRows();
            batch.closeIfFreeable();
        } while (rows < ENOUGH_ROWS && input.hasNext());
        return new ColumnarBatch(columns, rows);
    }
}
