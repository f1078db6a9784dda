package dev.tenon.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import org.openjdk.jmh.runner.RunnerException;

/** The rows for linking and lookup themselves. */
final class LinkingRows {

    /** What the JIT makes of the same code differs by a tenth from one JVM to the next. */
    private static final int WARM_JVMS = 3;

    /** Two ways to run the same instructions differ by this much from one run to the next. */
    private static final double NOISE = 1.03;

    private final Jmh jmh;
    private final Table table;

    LinkingRows(Jmh jmh, Table table) {
        this.jmh = jmh;
        this.table = table;
    }

    void addTo(Map<String, Suite.Group> groups) {
        groups.put("lookup", this::lookup);
        groups.put("tiny", this::tiny);
        groups.put("sqlite", this::sqlite);
        groups.put("crypto", this::crypto);
        groups.put("python", () -> againstMold("libpython3.11-pic.a from Py_Initialize", Workload.PYTHON));
        groups.put("protobuf", () -> againstMold("libprotobuf.a, whole", Workload.PROTOBUF));
        groups.put("formats", this::formats);
        groups.put("scaling", this::scaling);
        groups.put("first", this::firstLink);
        groups.put("process", this::wholeProcess);
        groups.put("running", this::running);
        groups.put("isolated", this::isolated);
    }

    private void lookup() throws IOException, InterruptedException, RunnerException {
        Jmh.Result alone = jmh.lookup(
                "equalStrings",
                Peer.of("./loader_bench", "lookup", "./many.so"),
                Peer.of("./orc_bench", "lookup", "many.o"));
        double dlsym = alone.peers().get(0);
        String work = "Lookup among 10,000 names";
        table.race(work, alone.nanos(), "dlsym", dlsym, faster(3));
        table.race(work, alone.nanos(), "ORC", alone.peers().get(1), _ -> Target.NONE);
        table.race(
                "Lookup, freshly built strings", jmh.lookup("freshStrings").nanos(), "dlsym", dlsym, _ -> Target.NONE);
        Figures pass = Figures.ofProbe(LookupCompanyProbe.class);
        double undisturbed = pass.get("alone") / LookupBenchmark.NAMES;
        table.scaling(
                "Lookup beside a second thread",
                pass.get("lookups") / LookupBenchmark.NAMES,
                "alone",
                undisturbed,
                1.25);
        table.race(
                "Lookup beside a thread that shares nothing",
                pass.get("stranger") / LookupBenchmark.NAMES,
                "alone",
                undisturbed,
                _ -> Target.NONE);
        table.scaling("Lookup during a link", pass.get("links") / LookupBenchmark.NAMES, "alone", undisturbed, 1.25);
        // The profiler also counts JMH's own bookkeeping, which is far less than one object in a hundred lookups.
        String bytes = String.format(Locale.ROOT, "%.2f bytes", alone.bytes());
        table.figure("Lookup, allocation", bytes, Target.of("none", alone.bytes() < 0.1));
    }

    private void tiny() throws IOException, InterruptedException {
        Figures tenon = Figures.ofProbe(TinyProbe.class);
        double orc = tenon.get("orc");
        double dlopen = tenon.get("dlopen");
        againstBoth("Tiny object: add, link, find, unload", tenon.get("plain"), orc, dlopen, faster(2));
        table.figure("Of that, the JVM's closing of a shared arena", Table.time(tenon.get("arena")), Target.NONE);
        againstBoth("Tiny object, tied to a confined arena", tenon.get("confined"), orc, dlopen, faster(10));
        againstBoth(
                "Tiny object, without the unload",
                tenon.get("kept"),
                tenon.get("orc.kept"),
                tenon.get("dlopen.kept"),
                faster(10));
        againstBoth("Tiny object, from a file", tenon.get("file"), tenon.get("orc.file"), dlopen, _ -> Target.NONE);
        table.race("Tiny object: add, bind, call, close", tenon.get("bound"), "ORC", orc, faster(4));
        double orcLater = tenon.get("orc.threads");
        table.race(
                "Tiny object, found, 200 idle threads", tenon.get("plain.threads"), "ORC", orcLater, _ -> Target.NONE);
        table.race(
                "Tiny object, confined, 200 idle threads",
                tenon.get("confined.threads"),
                "ORC",
                orcLater,
                _ -> Target.NONE);
        table.race("Tiny object, bound, 200 idle threads", tenon.get("bound.threads"), "ORC", orcLater, faster(4));
    }

    private void againstBoth(String work, double tenon, double orc, double dlopen, DoubleFunction<Target> target) {
        table.race(work, tenon, "ORC", orc, target);
        table.race(work, tenon, "dlopen", dlopen, target);
    }

    private void sqlite() throws RunnerException {
        Workload sqlite = Workload.SQLITE;
        Jmh.Result link = jmh.link(sqlite, Peer.orc("link", sqlite), Peer.dlopen("link", sqlite));
        String work = "libsqlite3.a from sqlite3_open";
        table.race(work, link.nanos(), "ORC", link.peers().get(0), faster(15));
        table.race(work, link.nanos(), "dlopen", link.peers().get(1), _ -> Target.NONE);
    }

    private void crypto() throws RunnerException {
        Workload crypto = Workload.CRYPTO;
        Jmh.Result link = jmh.link(crypto, Peer.orc("link", crypto), Peer.mold(crypto), Peer.dlopen("link", crypto));
        String work = "libcrypto.a from EVP_DigestInit_ex";
        table.race(work, link.nanos(), "ORC", link.peers().get(0), faster(40));
        table.race(work, link.nanos(), "mold", link.peers().get(1), faster(4));
        table.race(work, link.nanos(), "dlopen", link.peers().get(2), _ -> Target.NONE);
    }

    private void againstMold(String work, Workload workload) throws RunnerException {
        Jmh.Result link = jmh.link(workload, Peer.mold(workload));
        table.race(work, link.nanos(), "mold", link.peers().getFirst(), faster(2.5));
    }

    private void formats() throws IOException, InterruptedException {
        List<Figures> runs = new ArrayList<>();
        for (int i = 0; i < WARM_JVMS; i++) {
            runs.add(Figures.ofProbe(FormatsProbe.class));
        }
        double elf = meanOf(runs, Workload.LARGE_ELF);
        double machO = meanOf(runs, Workload.LARGE_MACH_O);
        double coff = meanOf(runs, Workload.LARGE_COFF);
        table.scaling("A large program as Mach-O", machO, "as ELF", elf, 1.5);
        table.scaling("A large program as COFF", coff, "as ELF", elf, 1.5);
        List<Figures> mixed = List.of(Figures.ofProbe(FormatsProbe.class, "-Dmixed=true"));
        table.race(
                "The same as COFF, in a JVM that links all three",
                meanOf(mixed, Workload.LARGE_COFF),
                "as ELF",
                meanOf(mixed, Workload.LARGE_ELF),
                _ -> Target.NONE);
    }

    private static double meanOf(List<Figures> runs, Workload workload) {
        return runs.stream()
                .mapToDouble(run -> run.get(workload.name()))
                .average()
                .orElseThrow();
    }

    private void scaling() throws IOException, InterruptedException {
        Figures costs = Figures.ofProbe(ScalingProbe.class);
        for (String kind : ScalingProbe.KINDS) {
            String work = "Ten times the " + kind;
            table.scaling(
                    work + ": time", costs.get(kind + "-large.time"), "a tenth", costs.get(kind + "-small.time"), 15);
            table.sizes(
                    work + ": memory",
                    costs.get(kind + "-large.memory"),
                    "a tenth",
                    costs.get(kind + "-small.memory"),
                    15);
        }
    }

    private void firstLink() throws IOException, InterruptedException {
        double[] first =
                Turns.take(() -> Figures.ofProbe(FirstLinkProbe.class).get("first"), Peer.orc("link", Workload.CRYPTO));
        table.race(
                "First link of libcrypto.a in a fresh JVM",
                first[0],
                "ORC, warm",
                first[1],
                ratio -> Target.of("faster", ratio > 1));
        Figures kept = Figures.ofProbe(FirstLinkProbe.class);
        table.sizes("Heap kept after linking libcrypto.a", kept.get("heap"), "its code", kept.get("code"), 1);
    }

    private void wholeProcess() throws IOException, InterruptedException {
        double[] hello = Turns.take(
                Peer.process(Suite.TENON, "run", "hello.o"),
                Peer.process(Suite.IMAGE + "/bin/java", "-cp", "../classes", EmptyProbe.class.getName()));
        table.scaling("tenon run hello.o", hello[0], "an empty JVM", hello[1], 3);
        double[] digest = Turns.take(
                Peer.process(Suite.TENON, "run", "digest.o", "libcrypto.a"),
                Peer.process("llvm-jitlink-22", "digest.o", "atexit.o", "libcrypto.a"));
        table.race("tenon run, a program over libcrypto.a", digest[0], "llvm-jitlink", digest[1], faster(2));
        new ProgramRows(table).measure();
    }

    private void running() throws IOException, InterruptedException {
        Figures both = Figures.ofProbe(RunningProbe.class);
        double calls = both.get("calls");
        table.scaling(
                "A call from Java",
                both.get("call.linked") / calls,
                "shared library",
                both.get("call.shared") / calls,
                NOISE);
        table.scaling("A bound call", both.get("bound") / calls, "a downcall handle", both.get("handle") / calls, 1.3);
        table.scaling("An SQLite query", both.get("run.linked"), "shared library", both.get("run.shared"), NOISE);
    }

    private void isolated() throws IOException, InterruptedException {
        Figures both = Figures.ofProbe(IsolationProbe.class);
        double calls = both.get("calls");
        table.scaling(
                "An isolated call",
                both.get("call.isolated") / calls,
                "a plain downcall",
                both.get("call.plain") / calls,
                200);
        table.scaling(
                "An isolated session: open, link, call, close",
                both.get("session"),
                "/bin/true",
                both.get("process"),
                4);
        table.scaling(
                "libcrypto.a, isolated, with its close",
                both.get("link.isolated"),
                "in process",
                both.get("link.own"),
                1.5);
        table.scaling(
                "A kernel over a million rows, isolated",
                both.get("kernel.isolated") / both.get("batches"),
                "in process",
                both.get("kernel.own") / both.get("batches"),
                1.05);
    }

    private static DoubleFunction<Target> faster(double least) {
        return ratio -> Target.atLeast(ratio, least);
    }
}
