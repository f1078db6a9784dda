package dev.tenon.tests.fuzz;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A short run of every target. scripts/fuzz makes long ones. */
class FuzzTest extends Toolbox {
    /** The inputs must be the same each time, so nothing that an address can change may guide them. */
    private static final List<String> GUIDES = List.of(
            "dev.tenon.cli.**",
            "dev.tenon.lto.**",
            "dev.tenon.jitlink.archive.**",
            "dev.tenon.platform.elf.read.ScriptParser",
            "dev.tenon.platform.elf.read.DynamicTables",
            "dev.tenon.platform.elf.read.Declarations",
            "dev.tenon.platform.macho.read.Declarations",
            "dev.tenon.platform.coff.read.Declarations",
            "dev.tenon.platform.coff.read.DefinitionParser",
            "dev.tenon.platform.coff.read.LinkerOptions");

    @Test
    void anyBytesEndInAResultOrARefusal() {
        sh("'" + Workshop.ROOT.resolve("tests/fuzz/make-seeds") + "'");
        Outcome run = shop.java(
                List.of("-Xmx512m", "-XX:+UseSerialGC"),
                Fuzzer.class,
                Stream.of(Target.values()).map(Target::toString).collect(joining(",")),
                "-seed=1",
                "-runs=6000",
                "--trace=cov",
                "--instrumentation_includes=" + String.join(":", GUIDES));
        assertThat(run.status()).as(run.err()).isZero();
        for (Target target : Target.values()) {
            assertThat(run.out()).containsPattern(target + "=\\d{3}");
        }
        assertThat(run.out()).containsPattern("linked: \\d{3}");
    }
}
