package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.concat;
import static dev.tenon.spark.catalyst.Seqs.list;
import static dev.tenon.spark.catalyst.Seqs.seq;

import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/**
 * Plans a {@link NativeBatch}. Spark's filters and projections work on rows, so over a columnar scan the calls go below
 * them. A filter's condition then becomes a step, which guards the calls.
 */
final class BatchStrategy extends SparkStrategy {
    @Override
    public Seq<SparkPlan> apply(LogicalPlan plan) {
        if (!(plan instanceof NativeBatch batch)) {
            return seq(List.of());
        }
        if (!isScan(batch.child)) {
            return seq(List.of(new NativeBatchExec(batch.steps, batch.results, planLater(batch.child))));
        }
        SparkPlan scan =
                SparkSession.active().sessionState().planner().plan(batch.child).next();
        SparkPlan columnar = atColumns(batch.steps, batch.results, scan);
        return seq(List.of(columnar != null ? columnar : new NativeBatchExec(batch.steps, batch.results, scan)));
    }

    private static boolean isScan(LogicalPlan plan) {
        if (plan instanceof Project || plan instanceof Filter || plan instanceof NativeBatch) {
            return isScan(plan.children().head());
        }
        return plan instanceof LogicalRelation
                || plan instanceof DataSourceV2ScanRelation
                || plan instanceof InMemoryRelation;
    }

    /** The plan's output and then the results, computed on columns; or null if that cannot be done. */
    private static @Nullable SparkPlan atColumns(Seq<Expression> steps, Seq<Attribute> results, SparkPlan plan) {
        if (plan.supportsColumnar()) {
            // Adaptive execution takes a link to mean that the operator computes all of that logical plan.
            plan.foreach(operator -> {
                operator.unsetTagValue(SparkPlan.LOGICAL_PLAN_TAG());
                return BoxedUnit.UNIT;
            });
            return new NativeBatchExec(steps, results, plan);
        } else if (plan instanceof ProjectExec project) {
            AttributeSet passed = project.outputSet().intersect(project.child().outputSet());
            AttributeSet computed = project.outputSet().$minus$minus(Seqs.<NamedExpression>seq(list(passed.toSeq())));
            if (steps.exists(step -> !step.references().intersect(computed).isEmpty())) {
                return null;
            }
            SparkPlan child = atColumns(steps, results, project.child());
            return child == null ? null : new ProjectExec(concat(project.projectList(), results), child);
        } else if (plan instanceof FilterExec filter) {
            Attribute passes = Extraction.newColumn("passes", DataTypes.BooleanType);
            List<Expression> guarded = new ArrayList<>(List.of(filter.condition()));
            for (Expression step : Seqs.<Expression>list(steps)) {
                guarded.add(Step.of(step).onlyWhere(passes).toExpression());
            }
            SparkPlan child = atColumns(seq(guarded), concat(seq(List.of(passes)), results), filter.child());
            return child == null
                    ? null
                    : new ProjectExec(concat(filter.output(), results), new FilterExec(passes, child));
        }
        return null;
    }
}
