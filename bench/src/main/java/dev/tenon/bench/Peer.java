package dev.tenon.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A command that samples a peer for about a second. */
record Peer(List<String> command) implements Turns.Side {
    static Peer of(String... command) {
        return new Peer(List.of(command));
    }

    static Peer orc(String mode, Workload workload) {
        return of("./orc_bench", mode, workload.file().toString(), workload.entry());
    }

    static Peer dlopen(Workload workload) {
        return of("./loader_bench", "link", workload.sharedLibrary(), workload.entry());
    }

    static Peer mold(Workload workload) {
        List<String> line = new ArrayList<>(List.of("mold", "-o", "relinked.so"));
        line.addAll(workload.linkLine());
        return process(line.toArray(String[]::new));
    }

    /** Any program, from its start to its end. */
    static Peer process(String... words) {
        List<String> command = new ArrayList<>(List.of("./loader_bench", "spawn"));
        command.addAll(List.of(words));
        return new Peer(command);
    }

    @Override
    public double measure() throws IOException, InterruptedException {
        return Figures.ofCommand(command).get("median");
    }
}
