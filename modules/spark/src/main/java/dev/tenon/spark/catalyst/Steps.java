package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.list;
import static dev.tenon.spark.catalyst.Seqs.seq;

import dev.tenon.spark.call.ArrowColumn;
import dev.tenon.spark.call.BatchCaller;
import dev.tenon.spark.code.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/** Computes the {@linkplain Step steps} of a {@link NativeBatchExec} for one partition, batch by batch. */
final class Steps {
    private final Seq<Attribute> output;
    private final int partition;
    private final int inputCount;
    private final List<Computation> computations = new ArrayList<>();
    private final ColumnarBatch results;
    private final JoinedRow joined = new JoinedRow();

    /** By their place in the output. The child's are null if it gives rows. */
    private final @Nullable ColumnVector[] columns;

    /** The rows that the current step is for. */
    private int[] chosen = {};

    Steps(Seq<Expression> steps, Seq<Attribute> output, int partition) {
        this.output = output;
        this.partition = partition;
        inputCount = output.size() - steps.size();
        for (Expression expression : Seqs.<Expression>list(steps)) {
            Step step = Step.of(expression);
            computations.add(
                    NativeCall.isBatch(step.value())
                            ? new Call(step.guard(), (NativeCall) step.value())
                            : new Condition(expression));
        }
        ColumnVector[] computed = computations.stream().map(Computation::column).toArray(ColumnVector[]::new);
        results = new ColumnarBatch(computed);
        columns = new ColumnVector[output.size()];
        System.arraycopy(computed, 0, columns, inputCount, computed.length);
    }

    /** The same batch with the steps' columns. */
    ColumnarBatch extend(ColumnarBatch batch) {
        for (int i = 0; i < inputCount; i++) {
            columns[i] = batch.column(i);
        }
        compute(batch::getRow, batch.numRows());
        return new ColumnarBatch(columns.clone(), batch.numRows());
    }

    /** Returns the rows of the output, each of which is valid until the next is asked for. */
    IntFunction<InternalRow> compute(IntFunction<InternalRow> input, int count) {
        results.setNumRows(count);
        if (chosen.length < count) {
            chosen = new int[count];
        }
        IntFunction<InternalRow> rows = row -> joined.apply(input.apply(row), results.getRow(row));
        for (Computation computation : computations) {
            computation.compute(rows, count);
        }
        return rows;
    }

    private BasePredicate predicateFor(Expression condition) {
        BasePredicate predicate = Predicate.create(condition, output);
        predicate.initialize(partition);
        return predicate;
    }

    private interface Computation {
        ArrowColumn column();

        void compute(IntFunction<InternalRow> rows, int count);
    }

    private final class Condition implements Computation {
        private final ArrowColumn column = new ArrowColumn(ValueType.BOOLEAN);
        private final BasePredicate predicate;

        Condition(Expression condition) {
            predicate = predicateFor(condition);
        }

        @Override
        public ArrowColumn column() {
            return column;
        }

        @Override
        public void compute(IntFunction<InternalRow> rows, int count) {
            column.reset(count);
            for (int row = 0; row < count; row++) {
                column.setBoolean(row, predicate.eval(rows.apply(row)));
            }
        }
    }

    private final class Call implements Computation {
        private final BatchCaller caller;
        private final @Nullable BasePredicate guard;
        private final List<Expression> arguments;

        /** For each argument, the column that it is, or -1. */
        private final int[] sources;

        /** The arguments for which there is no vector, and what computes them. */
        private final List<ArrowColumn> projected = new ArrayList<>();

        private @Nullable MutableProjection projection;

        Call(@Nullable Expression condition, NativeCall call) {
            caller = new BatchCaller(call.version);
            guard = condition == null ? null : predicateFor(condition);
            arguments = list(call.children());
            sources = arguments.stream()
                    .mapToInt(argument -> output.indexWhere(argument::semanticEquals))
                    .toArray();
        }

        @Override
        public ArrowColumn column() {
            return caller.result();
        }

        @Override
        public void compute(IntFunction<InternalRow> rows, int count) {
            int size = guard == null ? count : choose(guard, rows, count);
            int[] places = size == count ? null : chosen;
            for (int i = 0; i < sources.length; i++) {
                ColumnVector vector = vectorOf(i);
                if (places == null && vector instanceof ArrowColumn whole && caller.take(i, whole)) {
                    continue;
                }
                caller.argument(i).reset(vector == null ? size : 0);
                if (vector != null) {
                    Columns.append(vector, places, size, caller.argument(i));
                }
            }
            MutableProjection rest = projection();
            for (int row = 0; row < size && !projected.isEmpty(); row++) {
                InternalRow values = rest.apply(rows.apply(places == null ? row : places[row]));
                for (int i = 0; i < projected.size(); i++) {
                    Columns.copy(values, i, projected.get(i), row);
                }
            }
            caller.call(size);
            if (places != null) {
                caller.result().spread(places, count);
            }
        }

        private int choose(BasePredicate condition, IntFunction<InternalRow> rows, int count) {
            int size = 0;
            for (int row = 0; row < count; row++) {
                chosen[size] = row;
                size += condition.eval(rows.apply(row)) ? 1 : 0;
            }
            return size;
        }

        private @Nullable ColumnVector vectorOf(int argument) {
            return sources[argument] < 0 ? null : columns[sources[argument]];
        }

        /** It is made for the first batch, which shows whether the child gives vectors. */
        private MutableProjection projection() {
            if (projection == null) {
                List<Expression> computed = new ArrayList<>();
                for (int i = 0; i < sources.length; i++) {
                    if (vectorOf(i) == null) {
                        computed.add(arguments.get(i));
                        projected.add(caller.argument(i));
                    }
                }
                projection = MutableProjection.create(seq(computed), output);
                projection.initialize(partition);
            }
            return projection;
        }
    }
}
