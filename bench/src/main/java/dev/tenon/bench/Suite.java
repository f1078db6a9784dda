package dev.tenon.bench;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.SequencedMap;
import org.openjdk.jmh.runner.RunnerException;

/** The rows of the table, with their targets.  */
final class Suite {
    /** Linux's default for vm.max_map_count. */
    private static final int MAPPING_LIMIT = 65_530;

    /** From the folder of the inputs, where everything runs. */
    static final String IMAGE = "../../../jlink-image/target/tenon";

    static final String TENON = IMAGE + "/bin/tenon";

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
        new LinkingRows(jmh, table).addTo(groups);
        new QueryRows(table).addTo(groups);
        groups.put("bitcode", this::bitcode);
        groups.put("cached", this::cachedRun);
        groups.put("inline", this::inlinableHelpers);
        groups.put("polly", this::polly);
        groups.put("jni", this::jni);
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
        double full = Peer.of("./lto_bench", "full", BitcodeBenchmark.FILE).measure();
        double lazy = Peer.of("./lto_bench", "lazy", BitcodeBenchmark.FILE).measure();

        String work = "Listing a large bitcode module";
        table.race(work, tenon, "libLTO", full, ratio -> Target.of("faster", ratio > 1));
        table.race(work, tenon, "libLTO, lazy", lazy, ratio -> Target.of("faster", ratio > 1));
    }

    private void cachedRun() throws IOException, InterruptedException {
        double tenon = Figures.medianTime(9, "env", "TENON_CACHE=cache", TENON, "run", "program.bc", "-lstdc++", "-lm");
        double lli = Figures.medianTime(3, "lli-22", "program.bc");
        table.race("Running a large module, warm cache", tenon, "lli", lli, ratio -> Target.atLeast(ratio, 5));
    }

    private void inlinableHelpers() throws IOException, InterruptedException {
        Figures kernel = Figures.ofProbe(KernelProbe.class);
        String work = "Kernel over inlinable helpers";
        double tenon = kernel.get("inlinable");
        table.race(work, tenon, "one file", kernel.get("whole"), ratio -> Target.of("within 10%", 1 / ratio <= 1.1));
        table.race(work, tenon, "calls", kernel.get("calls"), _ -> Target.NONE);
    }

    private void polly() throws IOException, InterruptedException {
        Figures product = Figures.ofProbe(PollyProbe.class);
        table.race(
                "Matrix multiplication with Polly",
                product.get("polly"),
                "without",
                product.get("plain"),
                ratio -> Target.of("faster", ratio > 1));
    }

    private void jni() throws IOException, InterruptedException {
        String work = "sqlite-jdbc, from its jar to the first call";
        Figures warm = Figures.ofProbe(JniProbe.class);
        table.race(work, warm.get("tenon"), "unpack and load", warm.get("unpack"), _ -> Target.NONE);
        table.race(work + ", fresh JVM", freshJni("tenon"), "unpack and load", freshJni("unpack"), _ -> Target.NONE);
    }

    private static double freshJni(String way) throws IOException, InterruptedException {
        long[] nanos = new long[9];
        for (int i = 0; i < nanos.length; i++) {
            nanos[i] = (long) Figures.ofProbe(JniProbe.class, "-Dfresh=" + way).get(way);
        }
        return (double) Figures.median(nanos);
    }

    private void replacing() throws IOException, InterruptedException {
        Figures tenon = Figures.ofProbe(ReplaceProbe.class);
        double mold =
                Peer.of("./loader_bench", "relink", "tiny.o", UnitTemplate.NAME).measure();
        table.race(
                "From new bytes to their first call",
                tenon.get("replace"),
                "mold and dlopen",
                mold,
                ratio -> Target.atLeast(ratio, 20));
        double through = tenon.get("replaceable.picos") / 1000;
        double direct = tenon.get("direct.picos") / 1000;
        table.add(
                "Call of a replaceable function",
                Table.time(through),
                "direct " + Table.time(direct),
                String.format(Locale.ROOT, "%+.2f ns", through - direct),
                Target.of("at most +2 ns", through - direct <= 2));
    }

    private void lazyStart() throws IOException, InterruptedException {
        double lazy = Figures.ofProbe(LazyProbe.class, "-Dlazy=true").get("start");
        double eager = Figures.ofProbe(LazyProbe.class).get("start");
        table.race("1,000 lazy modules, ten called", lazy, "all at once", eager, ratio -> Target.atLeast(ratio, 10));
    }

    private void repl() throws IOException, InterruptedException {
        Figures repl = Figures.ofProbe(ReplProbe.class, "-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");
        table.scaling("The 10,000th line of a REPL", repl.get("late"), "the 100th", repl.get("early"), 2);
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
        // The allowances are for the JVM's own drift. Over 90,000 cycles, the first is 3 bytes a cycle.
        flat("heap after GC, KiB", churn.get("early.heap") / 1024, churn.get("end.heap") / 1024, 256);
        flat("resident memory, KiB", churn.get("early.resident") / 1024, churn.get("end.resident") / 1024, 2048);
        flat("mappings", churn.get("early.mappings"), churn.get("end.mappings"), 16);
        flat("descriptors", churn.get("early.descriptors"), churn.get("end.descriptors"), 0);
    }

    private void flat(String what, double early, double end, int allowance) {
        table.add(
                "100,000 cycles: " + what,
                Table.count(end),
                "after 10,000: " + Table.count(early),
                String.format(Locale.ROOT, "%+,.0f", end - early),
                Target.of("flat (at most +" + Table.count(allowance) + ")", end - early <= allowance));
    }

    private void liveUnits() throws IOException, InterruptedException {
        // While a heap grows, its page faults make any unit cost up to six times as much, early or late.
        Figures live = Figures.ofProbe(LiveUnitsProbe.class, "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");
        mappings("100,000 live units: mappings", live.get("mappings"));
        mappings("Every second one closed: mappings", live.get("mappings.halved"));
        table.scaling("100,000 live units: linking the last", live.get("last"), "the 1,000th", live.get("early"), 2);
        // A median does not show a rare but slow step, such as growing a table.
        table.figure("100,000 live units: mean of all", Table.time(live.get("mean")), Target.NONE);
    }

    private void mappings(String work, double count) {
        table.figure(work, Table.count(count), Target.of("under " + Table.count(MAPPING_LIMIT), count < MAPPING_LIMIT));
    }

    private void throwing() throws IOException, InterruptedException {
        Figures throwing = Figures.ofProbe(ThrowProbe.class);
        table.scaling("C++ throw, 10,000 units", throwing.get("many"), "1 unit", throwing.get("one"), 3);
        table.scaling("C++ throw, half of them unloaded", throwing.get("halved"), "1 unit", throwing.get("one"), 3);
    }
}
