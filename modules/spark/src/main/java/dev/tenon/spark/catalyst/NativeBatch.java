package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.concat;
import static dev.tenon.spark.catalyst.Seqs.seq;

import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Option;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** The logical form of {@link NativeBatchExec}. */
@SuppressWarnings("serial") // Scala's sequences and Spark's plans are serializable, though their types do not say so.
public final class NativeBatch extends LogicalPlan implements Serializable {
    private static final long serialVersionUID = 1;

    final Seq<Expression> steps;
    final Seq<Attribute> results;
    final LogicalPlan child;

    public NativeBatch(Seq<Expression> steps, Seq<Attribute> results, LogicalPlan child) {
        this.steps = steps;
        this.results = results;
        this.child = child;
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
    public Option<Object> maxRows() {
        return child.maxRows();
    }

    /** Spark's own would leave the ids in a step that uses an earlier one's result, and no two plans would be the same. */
    @Override
    public LogicalPlan doCanonicalize() {
        return new NativeBatch(
                Step.canonical(steps, output()), Step.canonical(results, output()), child.canonicalized());
    }

    // What Scala writes for a case class.

    @Override
    public Seq<LogicalPlan> children() {
        return seq(List.of(child));
    }

    @Override
    public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
        return new NativeBatch(steps, results, children.head());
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
        return other instanceof NativeBatch;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof NativeBatch plan
                && steps.equals(plan.steps)
                && results.equals(plan.results)
                && child.equals(plan.child);
    }

    @Override
    public int hashCode() {
        return Objects.hash(steps, results, child);
    }
}
