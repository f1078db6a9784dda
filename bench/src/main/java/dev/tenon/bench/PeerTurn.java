package dev.tenon.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;
import org.openjdk.jmh.runner.IterationType;

/** Gives each peer its turn after each of JMH's iterations. */
public final class PeerTurn implements InternalProfiler {
    private final List<Peer> peers;

    /** JMH makes it in the forked JVM, from what {@link #describe} has returned. */
    public PeerTurn(String description) {
        peers = description.lines().map(line -> Peer.of(line.split("\t", -1))).toList();
    }

    static String describe(Peer... peers) {
        return Stream.of(peers).map(PeerTurn::labelOf).collect(Collectors.joining("\n"));
    }

    /** Of its result. */
    static String labelOf(Peer peer) {
        return String.join("\t", peer.command());
    }

    @Override
    public String getDescription() {
        return "The peers' times";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {}

    @Override
    public List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult own) {
        if (iteration.getType() == IterationType.WARMUP) {
            return List.of();
        }
        try {
            List<ScalarResult> results = new ArrayList<>();
            for (Peer peer : peers) {
                results.add(new ScalarResult(labelOf(peer), peer.measure(), "ns", AggregationPolicy.AVG));
            }
            return results;
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
