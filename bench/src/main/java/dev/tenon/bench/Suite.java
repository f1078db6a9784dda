package dev.tenon.bench;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.SequencedMap;
import org.openjdk.jmh.runner.RunnerException;

/** The rows of the table. */
final class Suite {
    /** From the folder of the inputs, where everything runs. */
    static final String TENON = "../../../jlink-image/target/tenon/bin/tenon";

    /** Rows that are measured together. */
    interface Group {
        void measure() throws IOException, InterruptedException, RunnerException;
    }

    private final Jmh jmh;
    private final Table table;

    Suite(Jmh jmh, Table table) {
        this.jmh = jmh;
        this.table = table;
    }

    SequencedMap<String, Group> groups() {
        SequencedMap<String, Group> groups = new LinkedHashMap<>();
        new FirstUseRows(table).addTo(groups);
        new QueryRows(table).addTo(groups);
        new LinkingRows(jmh, table).addTo(groups);
        groups.put("process", () -> new ProgramRows(table).measure());
        groups.put("bitcode", this::bitcode);
        groups.put("cached", this::cachedRun);
        groups.put("inline", this::inlinableHelpers);
        groups.put("replace", this::replacing);
        groups.put("lazy", this::lazyStart);
        groups.put("repl", this::repl);
        groups.put("churn", this::churn);
        groups.put("live", this::liveUnits);
        groups.put("throw", this::throwing);
        return groups;
    }

    private void bitcode() throws IOException, InterruptedException, RunnerException {
        double tenon = jmh.listBitcode();
        double lazy = Peer.of("./lto_bench", BitcodeBenchmark.FILE).measure();
        table.race("Listing a large bitcode module", tenon, "libLTO", lazy);
    }

    private void cachedRun() throws IOException, InterruptedException {
        double tenon = Figures.medianTime(9, "env", "TENON_CACHE=cache", TENON, "run", "program.bc", "-lstdc++", "-lm");
        double lli = Figures.medianTime(3, "lli-22", "program.bc");
        table.race("Running a large module, warm cache", tenon, "lli", lli);
    }

    private void inlinableHelpers() throws IOException, InterruptedException {
        Figures kernel = Figures.ofProbe(KernelProbe.class);
        String work = "Kernel over inlinable helpers";
        double tenon = kernel.get("inlinable");
        table.cost(work, tenon, "one file", kernel.get("whole"));
        table.race(work, tenon, "calls", kernel.get("calls"));
    }

    private void replacing() throws IOException, InterruptedException {
        Figures tenon = Figures.ofProbe(ReplaceProbe.class);
        double mold =
                Peer.of("./loader_bench", "relink", "tiny.o", UnitTemplate.NAME).measure();
        table.race("From new bytes to their first call", tenon.get("replace"), "mold and dlopen", mold);
        double through = tenon.get("replaceable.picos") / 1000;
        double direct = tenon.get("direct.picos") / 1000;
        table.add(
                "Call of a replaceable function",
                Table.time(through),
                "direct " + Table.time(direct),
                String.format(Locale.ROOT, "%+.2f ns", through - direct));
    }

    private void lazyStart() throws IOException, InterruptedException {
        double lazy = Figures.ofProbe(LazyProbe.class, "-Dlazy=true").get("start");
        double eager = Figures.ofProbe(LazyProbe.class).get("start");
        table.race("1,000 lazy modules, ten called", lazy, "all at once", eager);
    }

    private void repl() throws IOException, InterruptedException {
        Figures repl = Figures.ofProbe(ReplProbe.class, "-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");
        table.cost("The 10,000th line of a REPL", repl.get("late"), "the 100th", repl.get("early"));
    }

    private void churn() throws IOException, InterruptedException {
        // The heap is resident from the start, so that any growth of resident memory is native. C2 is off, since the
        // working memory of its compilations comes and goes by tens of megabytes.
        Figures churn = Figures.ofProbe(
                ChurnProbe.class,
                "-Xms256m",
                "-Xmx256m",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1");
        growth("heap after GC, KiB", churn.get("early.heap") / 1024, churn.get("end.heap") / 1024);
        growth("resident memory, KiB", churn.get("early.resident") / 1024, churn.get("end.resident") / 1024);
        growth("mappings", churn.get("early.mappings"), churn.get("end.mappings"));
        growth("descriptors", churn.get("early.descriptors"), churn.get("end.descriptors"));
    }

    private void growth(String what, double early, double end) {
        table.add(
                "100,000 cycles: " + what,
                Table.count(end),
                "after 10,000: " + Table.count(early),
                String.format(Locale.ROOT, "%+,.0f", end - early));
    }

    private void liveUnits() throws IOException, InterruptedException {
        // While a heap grows, its page faults make any unit cost up to six times as much, early or late.
        Figures live = Figures.ofProbe(LiveUnitsProbe.class, "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");
        table.figure("100,000 live units: mappings", Table.count(live.get("mappings")));
        table.figure("Every second one closed: mappings", Table.count(live.get("mappings.halved")));
        table.cost("100,000 live units: linking the last", live.get("last"), "the 1,000th", live.get("early"));
        // A median does not show a rare but slow step, such as growing a table.
        table.figure("100,000 live units: mean of all", Table.time(live.get("mean")));
    }

    private void throwing() throws IOException, InterruptedException {
        Figures throwing = Figures.ofProbe(ThrowProbe.class);
        table.cost("C++ throw, 10,000 units", throwing.get("many"), "1 unit", throwing.get("one"));
        table.cost("C++ throw, half of them unloaded", throwing.get("halved"), "1 unit", throwing.get("one"));
    }
}
