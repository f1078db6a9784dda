package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.list;
import static dev.tenon.spark.catalyst.Seqs.seq;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.jspecify.annotations.Nullable;

/**
 * Takes the calls of batch functions out of one operator's expressions. Each keeps the conditions that it stood under, so
 * that in {@code if(b = 0, 0, divide(a, b))} the function never sees a zero.
 */
final class Extraction {
    private final List<Expression> steps = new ArrayList<>();
    private final List<Attribute> results = new ArrayList<>();

    static Attribute newColumn(String name, DataType type) {
        return new AttributeReference(name, type, true, Metadata.empty(), NamedExpression.newExprId(), seq(List.of()));
    }

    boolean isEmpty() {
        return steps.stream().noneMatch(step -> NativeCall.isBatch(Step.of(step).value()));
    }

    LogicalPlan over(LogicalPlan child) {
        return new NativeBatch(seq(steps), seq(results), child);
    }

    /** The expression with a column in place of each call. It is evaluated where the guard is true, or always. */
    Expression from(Expression expression, @Nullable Expression guard) {
        if (!expression.exists(NativeCall::isBatch)
                || !canEnter(expression)
                || (guard != null && !guard.deterministic())) {
            return expression;
        } else if (expression instanceof AggregateExpression aggregate
                && aggregate.filter().isDefined()) {
            Expression filter = from(aggregate.filter().get(), guard);
            Expression function = from(aggregate.aggregateFunction(), Step.both(guard, filter));
            return expression.withNewChildren(seq(List.of(function, filter)));
        }
        List<Expression> children = list(expression.children());
        Expression reached = guard;
        for (int i = 0; i < children.size(); i++) {
            if (reached != null && reached.deterministic() && children.get(i).exists(NativeCall::isBatch)) {
                reached = asColumn(reached);
            }
            boolean isBranch = (expression instanceof If || expression instanceof CaseWhen) && i % 2 == 1;
            if (isBranch) {
                Expression condition = children.get(i - 1);
                children.set(i, from(children.get(i), Step.both(reached, condition)));
                reached = Step.both(reached, isNotTrue(condition));
                continue;
            }
            Expression child = from(children.get(i), reached);
            children.set(i, child);
            if (expression instanceof And) {
                reached = Step.both(reached, isNotTrue(new Not(child)));
            } else if (expression instanceof Or) {
                reached = Step.both(reached, isNotTrue(child));
            } else if (expression instanceof Coalesce) {
                reached = Step.both(reached, new IsNull(child));
            }
        }
        Expression rewritten = expression.withNewChildren(seq(children));
        return NativeCall.isBatch(rewritten) ? columnFor(new Step(guard, rewritten)) : rewritten;
    }

    /** These evaluate their children for other things than rows, catch their errors, or choose in ways of their own. */
    private static boolean canEnter(Expression expression) {
        if (expression instanceof ConditionalExpression) {
            return expression instanceof If || expression instanceof CaseWhen || expression instanceof Coalesce;
        }
        return !(expression instanceof LambdaFunction || expression instanceof TryEval);
    }

    private static Expression isNotTrue(Expression condition) {
        return new If(condition, Literal.FalseLiteral(), Literal.TrueLiteral());
    }

    /** Without this, the guard of each branch of a long CASE would repeat all the conditions before it. */
    private Expression asColumn(Expression condition) {
        return condition instanceof Attribute ? condition : columnFor(new Step(null, condition));
    }

    private Attribute columnFor(Step step) {
        Expression whole = step.toExpression();
        for (int i = 0; i < steps.size(); i++) {
            if (steps.get(i).semanticEquals(whole) || steps.get(i).semanticEquals(step.value())) {
                return results.get(i);
            }
        }
        Attribute column = newColumn(step.value().prettyName(), whole.dataType());
        steps.add(whole);
        results.add(column);
        return column;
    }
}
