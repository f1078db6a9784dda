package dev.tenon.cli;

import dev.tenon.core.link.Caller;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** {@code --stats}: the time of each step up to {@code main}. The program's end is not Tenon's to see. */
final class Stats implements Plugin, LinkListener {
    private final Map<String, Long> steps = new LinkedHashMap<>();
    private final long began = System.nanoTime();
    private long stepBegan = began;
    private int units;
    private long bytes;
    private boolean printsBeforeMain;

    synchronized void endStep(String name) {
        add(name, System.nanoTime() - stepBegan);
    }

    private void add(String name, long nanos) {
        steps.put(name, steps.getOrDefault(name, 0L) + nanos);
        stepBegan += nanos;
    }

    @Override
    public String id() {
        return "stats";
    }

    @Override
    public void install(PluginContext context) {
        context.addListener(this);
    }

    @Override
    public synchronized void linked(Event event) {
        add(
                "compile IR, prepare the process",
                System.nanoTime() - stepBegan - event.duration().toNanos());
        for (Map.Entry<String, Duration> phase : event.phases().entrySet()) {
            add(phase.getKey(), phase.getValue().toNanos());
        }
        for (Entry unit : event.units()) {
            units++;
            bytes += unit.memory().code()
                    + unit.memory().constants()
                    + unit.memory().data();
        }
    }

    /** For a program that starts while the JVM waits. */
    synchronized void printBeforeMain() {
        printsBeforeMain = true;
    }

    /** What is linked later, lazily, is part of running the program. */
    @Override
    public synchronized void initialized(Event event) {
        if (printsBeforeMain) {
            printsBeforeMain = false;
            print("initialize");
        }
    }

    synchronized void print(String lastStep) {
        endStep(lastStep);
        StringBuilder text = new StringBuilder();
        for (Map.Entry<String, Long> step : steps.entrySet()) {
            text.append(line(step.getValue(), step.getKey()));
        }
        String total = "in all, after the JVM started: " + units + " linked, " + bytes + " bytes";
        Caller.current().errors().print(text.append(line(stepBegan - began, total)));
    }

    private static String line(long nanos, String step) {
        return String.format(Locale.ROOT, "tenon: %8.1f ms  %s\n", nanos / 1e6, step);
    }
}
