package dev.tenon.bench;

import dev.tenon.lto.Bitcode;
import dev.tenon.lto.BitcodeSymbol;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Lists the names and attributes of a large module that is in memory. */
@State(Scope.Benchmark)
@Warmup(iterations = 5, time = 1)
public class BitcodeBenchmark {
    static final String FILE = "large.bc";

    private byte[] file = new byte[0];

    @Setup
    public void load() throws IOException {
        file = Files.readAllBytes(Path.of(FILE));
    }

    @Benchmark
    public void list(Blackhole sink) {
        for (BitcodeSymbol symbol : Bitcode.read(file).symbols()) {
            sink.consume(symbol);
        }
    }
}
