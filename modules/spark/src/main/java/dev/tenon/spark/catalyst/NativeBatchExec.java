package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.concat;
import static dev.tenon.spark.catalyst.Seqs.seq;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function2;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag$;

/**
 * Adds a column to its child's for each {@link Step}, which may use those before it. It is columnar if its child is.
 * Otherwise it gathers rows, so that the columns that only pass through may have any type.
 */
@SuppressWarnings("serial") // Scala's sequences are serializable, though their interface does not say so.
public final class NativeBatchExec extends SparkPlan {
    private static final long serialVersionUID = 1;

    private final Seq<Expression> steps;
    private final Seq<Attribute> results;
    private final SparkPlan child;

    public NativeBatchExec(Seq<Expression> steps, Seq<Attribute> results, SparkPlan child) {
        this.steps = steps;
        this.results = results;
        this.child = child;
    }

    private interface Partition<T> extends Function2<Object, Iterator<T>, Iterator<T>>, Serializable {}

    @Override
    public boolean supportsColumnar() {
        return child.supportsColumnar();
    }

    @Override
    public RDD<ColumnarBatch> doExecuteColumnar() {
        Seq<Expression> work = steps;
        Seq<Attribute> output = output();
        List<Attribute> input = Seqs.list(child.output());
        boolean join =
                steps.exists(step -> NativeCall.isIsolated(Step.of(step).value())) && JoinedBatches.paysFor(input);
        Partition<ColumnarBatch> partition =
                (index, batches) -> (join ? CollectionConverters.asScala(new JoinedBatches(batches, input)) : batches)
                        .map(new Steps(work, output, (Integer) index)::extend);
        return child.executeColumnar()
                .mapPartitionsWithIndex(partition, true, ClassTag$.MODULE$.apply(ColumnarBatch.class));
    }

    @Override
    public RDD<InternalRow> doExecute() {
        Seq<Expression> work = steps;
        Seq<Attribute> output = output();
        int size = conf().columnBatchSize();
        Partition<InternalRow> partition = (index, rows) -> CollectionConverters.asScala(
                new GatheredRows(rows, size, new Steps(work, output, (Integer) index), output));
        return child.execute().mapPartitionsWithIndex(partition, true, ClassTag$.MODULE$.apply(InternalRow.class));
    }

    @Override
    public Seq<Attribute> output() {
        return concat(child.output(), results);
    }

    @Override
    public AttributeSet producedAttributes() {
        return AttributeSet.apply(Seqs.<Expression>seq(Seqs.list(results)));
    }

    @Override
    public Partitioning outputPartitioning() {
        return child.outputPartitioning();
    }

    @Override
    public Seq<SortOrder> outputOrdering() {
        return child.outputOrdering();
    }

    /** Spark's own would leave the ids in a step that uses an earlier one's result, and no two plans would be the same. */
    @Override
    public SparkPlan doCanonicalize() {
        return new NativeBatchExec(
                Step.canonical(steps, output()), Step.canonical(results, output()), child.canonicalized());
    }

    // What Scala writes for a case class.

    @Override
    public Seq<SparkPlan> children() {
        return seq(List.of(child));
    }

    @Override
    public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
        return new NativeBatchExec(steps, results, children.head());
    }

    @Override
    public int productArity() {
        return 3;
    }

    @Override
    public Object productElement(int index) {
        return List.of(steps, results, child).get(index);
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof NativeBatchExec;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof NativeBatchExec plan
                && steps.equals(plan.steps)
                && results.equals(plan.results)
                && child.equals(plan.child);
    }

    @Override
    public int hashCode() {
        return Objects.hash(steps, results, child);
    }
}
