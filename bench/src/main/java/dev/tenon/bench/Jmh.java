package dev.tenon.bench;

import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs one JMH benchmark at a time. It samples single operations, since the peers report medians and not means. */
final class Jmh {
    /** The median time of an operation, and the mean of what it allocates. */
    record Result(double nanos, double bytes) {}

    private final boolean quick;

    Jmh(boolean quick) {
        this.quick = quick;
    }

    /** Returns the figures for one lookup, not for the pass. */
    Result lookup(String method) throws RunnerException {
        RunResult result = run(options(LookupBenchmark.class, method, "lookup").addProfiler(GCProfiler.class));
        double bytes = Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm"))
                .getScore();
        return new Result(median(result) / LookupBenchmark.NAMES, bytes / LookupBenchmark.NAMES);
    }

    /** Returns the median nanoseconds of one link. */
    double link(Workload workload) throws RunnerException {
        return median(run(options(LinkBenchmark.class, "link", workload.name())
                .param("workload", workload.name())
                .warmupIterations(1)
                .warmupTime(TimeValue.seconds(1))));
    }

    /** Returns the median nanoseconds of one listing. */
    double listBitcode() throws RunnerException {
        return median(run(options(BitcodeBenchmark.class, "list", "bitcode")));
    }

    private ChainedOptionsBuilder options(Class<?> benchmark, String method, String label) {
        ChainedOptionsBuilder options = new OptionsBuilder()
                .include(Pattern.quote(benchmark.getName() + "." + method))
                .mode(Mode.SampleTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .measurementTime(TimeValue.seconds(1))
                .jvmArgsAppend("--enable-native-access=ALL-UNNAMED", Warming.option())
                .shouldFailOnError(true)
                .output("../jmh-" + label + "-" + method + ".log");
        return quick
                ? options.forks(1).warmupIterations(2).measurementIterations(1)
                : options.forks(1).measurementIterations(4);
    }

    private static RunResult run(ChainedOptionsBuilder options) throws RunnerException {
        return new Runner(options.build()).runSingle();
    }

    private static double median(RunResult result) {
        return result.getPrimaryResult().getStatistics().getPercentile(50);
    }
}
