package dev.tenon.bench;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.util.Statistics;

/** Runs one JMH benchmark at a time. It samples single operations, since the peers report medians and not means. */
final class Jmh {
    /** Median times of an operation, Tenon's and then the peers', and the mean of what Tenon allocates if that was asked. */
    record Result(double nanos, List<Double> peers, double bytes) {}

    private final boolean quick;

    Jmh(boolean quick) {
        this.quick = quick;
    }

    /** Returns the figures for one lookup, not for the pass. */
    Result lookup(Peer... peers) throws RunnerException {
        // Profilers stop in reverse order, so what starting a peer allocates is not counted.
        RunResult result = run(options(LookupBenchmark.class, "findEach", "lookup")
                .addProfiler(PeerTurn.class, PeerTurn.describe(peers))
                .addProfiler(GCProfiler.class));
        double bytes = secondary(result, "gc.alloc.rate.norm").getMean();
        return new Result(
                median(result) / LookupBenchmark.NAMES, mediansOf(result, peers), bytes / LookupBenchmark.NAMES);
    }

    Result link(Workload workload, Peer... peers) throws RunnerException {
        RunResult result = run(options(LinkBenchmark.class, "link", workload.name())
                .addProfiler(PeerTurn.class, PeerTurn.describe(peers))
                .param("workload", workload.name())
                .warmupIterations(1)
                .warmupTime(TimeValue.seconds(1)));
        return new Result(median(result), mediansOf(result, peers), Double.NaN);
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
                : options.forks(1).measurementIterations(Turns.COUNT);
    }

    private static List<Double> mediansOf(RunResult result, Peer... peers) {
        return Stream.of(peers)
                .map(peer -> secondary(result, PeerTurn.labelOf(peer)).getPercentile(50))
                .toList();
    }

    private static Statistics secondary(RunResult result, String label) {
        return Objects.requireNonNull(result.getSecondaryResults().get(label), label)
                .getStatistics();
    }

    private static RunResult run(ChainedOptionsBuilder options) throws RunnerException {
        return new Runner(options.build()).runSingle();
    }

    private static double median(RunResult result) {
        return result.getPrimaryResult().getStatistics().getPercentile(50);
    }
}
