package dev.tenon.bench;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SequencedMap;
import org.openjdk.jmh.runner.RunnerException;

/** Measures the chosen rows and prints the table. The status is 1 if one could not be measured, not if it was slow. */
final class Main {
    private Main() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        List<String> names = new ArrayList<>(List.of(arguments));
        boolean quick = names.remove("--quick");
        if (quick) {
            Warming.cutShort();
        }
        Table table = new Table();
        SequencedMap<String, Suite.Group> groups = new Suite(new Jmh(quick), table).groups();
        if (!groups.keySet().containsAll(names)) {
            System.err.println("usage: bench/run [--quick] [" + String.join("] [", groups.keySet()) + "]");
            System.exit(2);
        }
        if (!names.isEmpty()) {
            groups.keySet().retainAll(names);
        }

        String machine = Machine.describe();
        boolean complete = true;
        for (var group : groups.entrySet()) {
            complete &= measure(group.getKey(), group.getValue(), table);
        }
        System.out.print(table.render() + "\n" + machine);
        Files.writeString(Path.of("..", "performance.svg"), table.chart.render());
        if (quick) {
            System.out.println("- A quick run: the JVM was not warm");
        }
        System.exit(complete ? 0 : 1);
    }

    private static boolean measure(String name, Suite.Group group, Table table) throws InterruptedException {
        System.err.println("bench: measuring " + name);
        try {
            group.measure();
            return true;
        } catch (IOException | RunnerException e) {
            System.err.println("bench: " + name + " failed (JMH's logs are in bench/target): " + e.getMessage());
            table.figure(name, "FAILED");
            return false;
        }
    }
}
