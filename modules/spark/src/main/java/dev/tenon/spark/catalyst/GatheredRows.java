package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.list;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;

/** The output of a {@link NativeBatchExec} whose child gives rows. */
final class GatheredRows implements java.util.Iterator<InternalRow> {
    /** Wide rows make short batches, since Spark's memory manager does not know of them. */
    private static final long MOST_BYTES = 8 << 20;

    private final Iterator<InternalRow> input;
    private final int mostRows;
    private final Steps steps;
    private final UnsafeProjection toOutput;
    private final List<InternalRow> gathered = new ArrayList<>();
    private IntFunction<InternalRow> computed = gathered::get;
    private int next;

    GatheredRows(Iterator<InternalRow> input, int mostRows, Steps steps, Seq<Attribute> output) {
        this.input = input;
        this.mostRows = mostRows;
        this.steps = steps;
        toOutput = UnsafeProjection.create(Seqs.<Expression>seq(list(output)), output);
    }

    @Override
    public boolean hasNext() {
        return next < gathered.size() || input.hasNext();
    }

    @Override
    public InternalRow next() {
        if (next == gathered.size()) {
            gather();
        }
        return toOutput.apply(computed.apply(next++));
    }

    private void gather() {
        gathered.clear();
        next = 0;
        long bytes = 0;
        do {
            InternalRow row = input.next().copy();
            gathered.add(row);
            bytes += row instanceof UnsafeRow packed ? packed.getSizeInBytes() : 0;
        } while (gathered.size() < mostRows && bytes < MOST_BYTES && input.hasNext());
        computed = steps.compute(gathered::get, gathered.size());
    }
}
