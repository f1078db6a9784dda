package dev.tenon.tests.elf;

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

/** Compares generated programs with their links by GNU ld. {@code -Dseeds=500 -DfirstSeed=100} tries more. */
class DifferentialTest {
    private static final int ORDERS = 4;

    @TestFactory
    Stream<DynamicTest> bindsAndStartsAsGnuLdDoes(@TempDir Path folder) {
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        long first = Long.getLong("firstSeed", 1);
        for (long next = first; next < first + Long.getLong("seeds", 10); next++) {
            long seed = next;
            checks.put("seed " + seed, shop -> compare(shop, seed));
        }
        return SideBySide.run(folder, checks);
    }

    private static void compare(Workshop shop, long seed) {
        GeneratedProgram program = new GeneratedProgram(seed);
        String line = "main.o " + build(shop, program);
        Outcome linked = shop.shell("LC_ALL=C gcc -fuse-ld=bfd " + line + " -o native");
        if (linked.status() != 0) {
            assertThat(linked.err()).contains("multiple definition");
            Outcome refused = shop.tenon("run " + line);
            assertThat(refused.status()).isEqualTo(125);
            assertThat(refused.err()).contains("duplicate symbol");
            return;
        }
        Outcome reference = shop.shell("./native");
        Toolbox.assertSame(shop.tenon("run " + line), reference);
        Outcome found = shop.java(List.of(), FindInRandomOrders.class, Long.toString(seed));
        assertThat(found.output())
                .as("through find")
                .isEqualTo(reference.output().repeat(ORDERS));
    }

    /** Builds the inputs and main.o, and returns the inputs' names. */
    private static String build(Workshop shop, GeneratedProgram program) {
        StringBuilder script = new StringBuilder();
        for (GeneratedProgram.Input input : program.inputs) {
            for (GeneratedProgram.Source source : input.sources()) {
                shop.write(source.name + ".s", source.text());
                script.append("as %s.s -o %s.o\n".formatted(source.name, source.name));
                if (input.isArchive()) {
                    script.append("ar rcs %s %s.o\n".formatted(input.file(), source.name));
                }
            }
        }
        shop.shell(script.toString()).output();
        StringBuilder main = new StringBuilder("int dprintf(int, const char *, ...); int main(void) {");
        for (String probe : program.probes()) {
            main.append("int %s(void); dprintf(1, \"%s %%d\\n\", %s());".formatted(probe, probe, probe));
        }
        shop.c("main", main + "}");
        return program.inputs.stream().map(GeneratedProgram.Input::file).collect(Collectors.joining(" "));
    }

    /** Does what main.o does, several times, but looks the probes up one by one in a random order. */
    static final class FindInRandomOrders {
        private FindInRandomOrders() {}

        public static void main(String[] arguments) {
            long seed = Long.parseLong(arguments[0]);
            GeneratedProgram program = new GeneratedProgram(seed);
            List<String> order = new ArrayList<>(program.probes());
            Random random = new Random(seed);
            try (Session session = Session.open()) {
                for (int round = 0; round < ORDERS; round++) {
                    Collections.shuffle(order, random);
                    try (Library library = session.newLibrary("generated")) {
                        program.inputs.forEach(input -> library.add(Path.of(input.file())));
                        Map<String, Integer> results = new TreeMap<>();
                        order.forEach(probe -> results.put(probe, Calls.callInt(library, probe)));
                        program.probes().forEach(probe -> System.out.println(probe + " " + results.get(probe)));
                    }
                }
            }
        }
    }
}
