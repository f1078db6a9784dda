package dev.tenon.spark.catalyst;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * How a {@link NativeBatchExec} computes one column. A plan has it as an ordinary expression, so that Spark can compare it,
 * print it and plan its subqueries.
 *
 * @param guard true for the rows in which the query evaluates the value, or null if it does in all. The others get null
 * @param value a call of a batch function, or a condition, for which null counts as false
 */
record Step(@Nullable Expression guard, Expression value) {
    static Step of(Expression step) {
        return step instanceof If choice && NativeCall.isBatch(choice.trueValue()) && isNull(choice.falseValue())
                ? new Step(choice.predicate(), choice.trueValue())
                : new Step(null, step);
    }

    private static boolean isNull(Expression expression) {
        return expression instanceof Literal literal && literal.value() == null;
    }

    Expression toExpression() {
        return guard == null ? value : new If(guard, value, new Literal(null, value.dataType()));
    }

    /** The expressions with each column's place for its id. */
    static <T extends Expression> Seq<T> canonical(Seq<T> expressions, Seq<Attribute> columns) {
        var places = package$.MODULE$.AttributeSeq(columns);
        List<T> canonical = Seqs.list(expressions);
        canonical.replaceAll(expression -> QueryPlan.normalizeExpressions(expression, places));
        return Seqs.seq(canonical);
    }

    /** Unlike {@code AND}, this does not go on to the second after a null. */
    static Expression both(@Nullable Expression first, Expression second) {
        return first == null ? second : new If(first, second, Literal.FalseLiteral());
    }

    /** This step for only the rows in which the condition is true. */
    Step onlyWhere(Expression condition) {
        return NativeCall.isBatch(value)
                ? new Step(guard == null ? condition : both(condition, guard), value)
                : new Step(null, both(condition, value));
    }
}
