package dev.tenon.spark.catalyst;

import static dev.tenon.spark.catalyst.Seqs.concat;
import static dev.tenon.spark.catalyst.Seqs.seq;

import dev.tenon.spark.call.SharedLink;
import dev.tenon.spark.code.Declaration;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.analysis.FunctionRegistry;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.classic.ExpressionUtils;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.util.QueryExecutionListener;
import org.jspecify.annotations.Nullable;
import scala.Function1;
import scala.Option;
import scala.collection.immutable.Seq;

/** A version of a function as the temporary function of a session. */
public final class Registration implements Function1<Seq<Expression>, Expression> {
    private final SparkSession spark;
    private final FunctionRegistry registry;
    private final FunctionIdentifier name;
    private final Version version;
    private final AtomicBoolean retired = new AtomicBoolean();
    private final Watcher watcher = new Watcher(new WeakReference<>(this));
    private volatile boolean closed;

    private Registration(SparkSession spark, Version version) {
        this.spark = spark;
        this.version = version;
        registry = spark.sessionState().functionRegistry();
        name = new FunctionIdentifier(version.function().name(), Option.apply("session"), Option.apply("system"));
    }

    public static Registration of(SparkSession spark, Declaration function, Map<String, byte[]> codeByHost) {
        if (!(spark instanceof org.apache.spark.sql.classic.SparkSession)) {
            throw function.error("it must be made in the driver's JVM, and this session is a client of Spark Connect");
        }
        if (spark.sessionState().catalog().isBuiltinFunction(function.name())) {
            throw function.error(
                    "SQL would call Spark's own function of that name; choose another, and set the symbol");
        }
        if (function.batch()) {
            planBatches(spark.experimental());
        }
        Registration made = new Registration(spark, new Version(spark.sparkContext(), function, codeByHost));
        made.install();
        return made;
    }

    /** Unlike {@code spark.sql.extensions}, these can be added to a session that is running. */
    private static synchronized void planBatches(ExperimentalMethods extensions) {
        if (!extensions.extraStrategies().exists(strategy -> strategy instanceof BatchStrategy)) {
            extensions.extraStrategies_$eq(concat(extensions.extraStrategies(), seq(List.of(new BatchStrategy()))));
        }
        if (!extensions.extraOptimizations().exists(rule -> rule instanceof ExtractBatchCalls)) {
            extensions.extraOptimizations_$eq(
                    concat(extensions.extraOptimizations(), seq(List.of(new ExtractBatchCalls()))));
        }
    }

    private void install() {
        ExpressionInfo info = new ExpressionInfo(
                NativeCall.class.getName(),
                null,
                name.funcName(),
                version.toString(),
                "",
                "",
                "",
                "",
                "",
                "",
                "java_udf");
        Object earlier;
        synchronized (registry) {
            earlier = registered();
            registry.dropFunction(name); // A new version deserves no warning.
            registry.registerFunction(name, info, this);
        }
        spark.listenerManager().register(watcher);
        if (earlier instanceof Registration replaced) {
            replaced.retireIfGone();
        }
    }

    private @Nullable Object registered() {
        Option<Function1<Seq<Expression>, Expression>> builder = registry.lookupFunctionBuilder(name);
        return builder.isDefined() ? builder.get() : null;
    }

    @Override
    public Expression apply(Seq<Expression> arguments) {
        Declaration function = version.function();
        int count = function.signature().parameters().size();
        if (arguments.size() != count) {
            throw function.error("its signature is " + function.signature() + ", but it is called with "
                    + arguments.size() + (arguments.size() == 1 ? " argument" : " arguments"));
        }
        if (arguments.exists(argument -> argument instanceof NamedArgumentExpression)) {
            throw function.error("its parameters have no names");
        }
        return new NativeCall(version, arguments);
    }

    public Column column(List<Column> arguments) {
        if (closed) {
            throw version.function().error("it is closed");
        }
        return ExpressionUtils.column(
                apply(seq(arguments.stream().map(ExpressionUtils::expression).toList())));
    }

    public void close() {
        closed = true;
        synchronized (registry) {
            if (equals(registered())) {
                registry.dropFunction(name);
            }
        }
        // It may have been linked again since it was replaced.
        retired.set(false);
        retireIfGone();
    }

    private void retireIfGone() {
        if (!equals(registered()) && !retired.getAndSet(true)) {
            spark.listenerManager().unregister(watcher);
            if (!spark.sparkContext().isStopped()) {
                version.takeFromExecutors();
            }
            SharedLink.drop(version.id());
        }
    }

    /**
     * Nothing but a query's end tells of {@code DROP TEMPORARY FUNCTION}, or of a function of another kind that has taken the
     * name. The application holds its listeners, so this one must not keep a session that its user has let go.
     */
    private record Watcher(WeakReference<Registration> watched) implements QueryExecutionListener {
        @Override
        public void onSuccess(String action, QueryExecution query, long nanoseconds) {
            look();
        }

        @Override
        public void onFailure(String action, QueryExecution query, Exception failure) {
            look();
        }

        private void look() {
            Registration registration = watched.get();
            if (registration != null) {
                registration.retireIfGone();
            }
        }
    }

    @Override
    public String toString() {
        return version.toString();
    }
}
