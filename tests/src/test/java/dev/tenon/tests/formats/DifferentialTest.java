package dev.tenon.tests.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Calls;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Compares generated programs with their links by GNU ld, ld64.lld and lld-link. {@code -Dseeds=500 -DfirstSeed=100}
 * tries more, and {@code -Dformats=MACH_O,COFF} fewer.
 */
class DifferentialTest {
    private static final int ORDERS = 4;

    @TestFactory
    Stream<DynamicTest> bindsAndStartsAsTheNativeLinkerDoes(@TempDir Path folder) {
        Path loader = Workshop.ROOT.resolve("tests/src/test/resources/dev/tenon/tests/formats/loader.c");
        new Workshop(folder)
                .run(Map.of(), List.of("gcc", loader.toString(), "-o", "loader"))
                .output();
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        long first = Long.getLong("firstSeed", 1);
        for (Dialect dialect : Dialect.values()) {
            for (long next = first; next < first + Long.getLong("seeds", 6); next++) {
                long seed = next;
                if (System.getProperty("formats", dialect.name()).contains(dialect.name())) {
                    checks.put(dialect + ", seed " + seed, shop -> compare(shop, dialect, seed));
                }
            }
        }
        return SideBySide.run(folder, checks);
    }

    private static void compare(Workshop shop, Dialect dialect, long seed) {
        String line = "main.o report.o " + build(shop, dialect, new GeneratedProgram(dialect, seed));
        Outcome linked = shop.shell(dialect.linkCommand.formatted(line));
        if (linked.status() != 0) {
            assertThat(linked.err()).contains(dialect.duplicateMessage);
            Outcome refused = shop.tenon("run " + line);
            assertThat(refused.status())
                    .as("status, where the native linker says:%n%s", linked.err())
                    .isEqualTo(125);
            assertThat(refused.err()).contains("duplicate symbol");
            return;
        }
        Outcome reference = shop.shell(dialect.runCommand);
        Toolbox.assertSame(shop.tenon("run " + line), reference);
        Outcome found = shop.java(List.of(), FindInRandomOrders.class, dialect.name(), Long.toString(seed));
        assertThat(found.output())
                .as("through find")
                .isEqualTo(reference.output().repeat(ORDERS));
    }

    /** Builds all objects and archives, and returns the names of the program's inputs. */
    private static String build(Workshop shop, Dialect dialect, GeneratedProgram program) {
        shop.write("main.s", program.mainSource());
        shop.write("report.s", program.reportSource());
        if (dialect != Dialect.ELF) {
            shop.write("start.s", dialect.startUpCode());
        }
        String assemble =
                dialect == Dialect.ELF ? "as $f" : "llvm-mc-22 -filetype=obj -triple " + dialect.target + " $f";
        StringBuilder script = new StringBuilder("for f in *.s; do " + assemble + " -o ${f%.s}.o; done\n");
        for (GeneratedProgram.Input input : program.inputs) {
            input.sources().forEach(source -> shop.write(source.name + ".s", source.text()));
            if (input.isArchive()) {
                script.append(dialect == Dialect.ELF ? "ar" : "llvm-ar-22 --format=" + dialect.archiveFormat);
                script.append(" rcs ").append(input.file());
                input.sources()
                        .forEach(
                                source -> script.append(" ").append(source.name).append(".o"));
                script.append("\n");
            }
        }
        shop.shell(script.toString()).output();
        return program.inputs.stream().map(GeneratedProgram.Input::file).collect(Collectors.joining(" "));
    }

    /** Does what main.o does, several times, but looks the probes up one by one in a random order. */
    static final class FindInRandomOrders {
        private FindInRandomOrders() {}

        public static void main(String[] arguments) {
            long seed = Long.parseLong(arguments[1]);
            GeneratedProgram program = new GeneratedProgram(Dialect.valueOf(arguments[0]), seed);
            List<String> order = new ArrayList<>(program.probes());
            Random random = new Random(seed);
            try (Session session = Session.open()) {
                for (int round = 0; round < ORDERS; round++) {
                    Collections.shuffle(order, random);
                    try (Library library = session.newLibrary("generated")) {
                        library.add(Path.of("report.o"));
                        program.inputs.forEach(input -> library.add(Path.of(input.file())));
                        Map<String, Integer> results = new TreeMap<>();
                        order.forEach(probe -> results.put(probe, Calls.callInt(library, probe)));
                        program.probes().forEach(probe -> System.out.printf("%s %08x%n", probe, results.get(probe)));
                    }
                }
            }
        }
    }
}
