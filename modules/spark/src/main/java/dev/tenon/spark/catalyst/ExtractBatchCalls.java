package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.FilterTerms.all;
import static dev.tenon.spark.catalyst.Seqs.list;
import static dev.tenon.spark.catalyst.Seqs.seq;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Subquery;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Moves the calls of batch functions in projections, filters and aggregates to a {@link NativeBatch} below them. Spark
 * runs this after its own rules, so it must itself leave a scan its filters, and no more columns than are needed.
 */
final class ExtractBatchCalls extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
        // A correlated subquery comes here again when it has become a join.
        if ((plan instanceof Subquery subquery && subquery.correlated())
                || plan.exists(ExtractBatchCalls::asksForFile)) {
            return plan;
        }
        return rewrite(plan, plan.outputSet());
    }

    /** These tell of the row that was read last, and so would be wrong for one that has waited in a batch. */
    private static boolean asksForFile(LogicalPlan plan) {
        return plan.expressions()
                .exists(whole -> whole.exists(part -> part instanceof InputFileName
                        || part instanceof InputFileBlockStart
                        || part instanceof InputFileBlockLength));
    }

    /** The result has at least those columns of the plan that are needed. */
    private static LogicalPlan rewrite(LogicalPlan plan, AttributeSet needed) {
        if (plan instanceof LocalLimit limit
                && limit.child() instanceof Project project
                && project.child() instanceof Sort sort) {
            // Spark finds the first rows without sorting them all, but only if these three stay together.
            LogicalPlan sorted = rewrite(sort, sort.outputSet());
            return plan.withNewChildren(seq(List.of(project.withNewChildren(seq(List.of(sorted))))));
        }
        LogicalPlan below = plan.mapChildren(child -> rewrite(child, neededOf(child, plan, needed)));
        if (below instanceof NativeBatch || !below.expressions().exists(whole -> whole.exists(NativeCall::isBatch))) {
            return below;
        } else if (below instanceof Project project) {
            return rewrite(project);
        } else if (below instanceof Filter filter) {
            return rewrite(filter, needed);
        }
        return below instanceof Aggregate aggregate ? rewrite(aggregate) : below;
    }

    private static AttributeSet neededOf(LogicalPlan child, LogicalPlan parent, AttributeSet neededOfParent) {
        if (parent instanceof Project || parent instanceof Aggregate) {
            return parent.references();
        }
        return parent instanceof Filter ? neededOfParent.$plus$plus(parent.references()) : child.outputSet();
    }

    private static LogicalPlan rewrite(Project project) {
        Extraction calls = new Extraction();
        Seq<NamedExpression> columns = extract(project.projectList(), calls);
        return calls.isEmpty()
                ? project
                : new Project(columns, calls.over(only(project.references(), project.child())));
    }

    private static Seq<NamedExpression> extract(Seq<NamedExpression> columns, Extraction calls) {
        List<NamedExpression> rewritten = list(columns);
        rewritten.replaceAll(column -> (NamedExpression) calls.from((Expression) column, null));
        return seq(rewritten);
    }

    private static LogicalPlan rewrite(Filter filter, AttributeSet needed) {
        FilterTerms terms = FilterTerms.of(filter);
        List<Expression> early = terms.early();
        List<Expression> late = terms.late();
        Extraction calls = new Extraction();
        AttributeSet used = needed.$plus$plus(all(late).references());
        Expression passed = null;
        for (int i = 0; i < late.size(); i++) {
            late.set(i, calls.from(late.get(i), passed));
            passed = Step.both(passed, late.get(i));
        }
        if (calls.isEmpty()) {
            return filter;
        }
        LogicalPlan source = early.isEmpty() ? filter.child() : new Filter(all(early), filter.child());
        return only(needed, new Filter(all(late), calls.over(only(used, source))));
    }

    /** Spark has already moved what is grouped by to a projection, unless a later rule has undone that. */
    private static LogicalPlan rewrite(Aggregate aggregate) {
        if (!aggregate.groupingExpressions().forall(key -> key instanceof Attribute)) {
            return aggregate;
        }
        if (aggregate.aggregateExpressions().exists(column -> hasCallOnGroups((Expression) column))) {
            List<NamedExpression> parts = new ArrayList<>();
            List<NamedExpression> columns = list(aggregate.aggregateExpressions());
            columns.replaceAll(column -> (NamedExpression) overParts((Expression) column, parts));
            Aggregate inner =
                    aggregate.copy(aggregate.groupingExpressions(), seq(parts), aggregate.child(), aggregate.hint());
            return rewrite(new Project(seq(columns), rewrite(inner)));
        }
        Extraction calls = new Extraction();
        List<NamedExpression> columns = list(aggregate.aggregateExpressions());
        columns.replaceAll(column -> (NamedExpression) withinAggregates((Expression) column, calls));
        return calls.isEmpty()
                ? aggregate
                : aggregate.copy(
                        aggregate.groupingExpressions(),
                        seq(columns),
                        calls.over(only(aggregate.references(), aggregate.child())),
                        aggregate.hint());
    }

    private static boolean hasCallOnGroups(Expression expression) {
        return !(expression instanceof AggregateExpression)
                && (NativeCall.isBatch(expression) || expression.children().exists(ExtractBatchCalls::hasCallOnGroups));
    }

    /** The expression over the keys and the aggregates that it uses, which are added to the parts. */
    private static Expression overParts(Expression expression, List<NamedExpression> parts) {
        if (expression instanceof Attribute key) {
            if (!parts.contains(key)) {
                parts.add(key);
            }
            return key;
        } else if (expression instanceof AggregateExpression) {
            Alias part = new Alias(
                    expression,
                    "aggregate",
                    NamedExpression.newExprId(),
                    seq(List.of()),
                    Option.empty(),
                    seq(List.of()));
            parts.add(part);
            return part.toAttribute();
        }
        return expression.mapChildren(child -> overParts(child, parts));
    }

    private static Expression withinAggregates(Expression expression, Extraction calls) {
        return expression instanceof AggregateExpression
                ? calls.from(expression, null)
                : expression.mapChildren(child -> withinAggregates(child, calls));
    }

    private static LogicalPlan only(AttributeSet needed, LogicalPlan plan) {
        List<NamedExpression> columns = list(plan.output());
        return columns.removeIf(column -> !needed.contains(column)) ? new Project(seq(columns), plan) : plan;
    }
}
