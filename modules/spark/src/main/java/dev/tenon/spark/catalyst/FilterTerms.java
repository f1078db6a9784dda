package dev.tenon.spark.catalyst;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;

/**
 * The terms of a filter's {@code AND}, divided by whether they are tested before its batch functions are called. A scan can
 * skip data only by the early ones. But a term that might fail stays behind a call, which may be there to protect it.
 */
record FilterTerms(List<Expression> early, List<Expression> late) {
    private static final List<Class<?>> NEVER_FAIL = List.of(
            Attribute.class,
            Literal.class,
            BinaryComparison.class,
            In.class,
            InSet.class,
            IsNull.class,
            IsNotNull.class,
            And.class,
            Or.class,
            Not.class,
            StringPredicate.class,
            DynamicPruning.class);

    static FilterTerms of(Filter filter) {
        FilterTerms terms = new FilterTerms(new ArrayList<>(), new ArrayList<>());
        boolean mayReorder = true;
        for (Expression term : split(filter.condition(), new ArrayList<>())) {
            mayReorder &= term.deterministic();
            boolean mayGoFirst =
                    terms.late.isEmpty() || (mayReorder && (neverFails(term) || choosesFiles(term, filter.child())));
            (mayGoFirst && !term.exists(NativeCall::isBatch) ? terms.early : terms.late).add(term);
        }
        return terms;
    }

    static Expression all(List<Expression> terms) {
        return terms.stream().reduce(And::new).orElseThrow();
    }

    private static List<Expression> split(Expression condition, List<Expression> terms) {
        if (condition instanceof And and) {
            return split(and.right(), split(and.left(), terms));
        }
        terms.add(condition);
        return terms;
    }

    private static boolean neverFails(Expression expression) {
        boolean itself = expression instanceof Cast cast
                ? Cast.canUpCast(cast.child().dataType(), cast.dataType())
                : NEVER_FAIL.stream().anyMatch(kind -> kind.isInstance(expression));
        return itself && expression.children().forall(FilterTerms::neverFails);
    }

    /** Spark tests a term over a table's partitions first, wherever it stands. */
    private static boolean choosesFiles(Expression term, LogicalPlan source) {
        return source instanceof LogicalRelation table
                && table.relation() instanceof HadoopFsRelation files
                && term.references()
                        .forall(column ->
                                List.of(files.partitionSchema().fieldNames()).contains(column.name()));
    }
}
