package dev.tenon.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.runner.RunnerException;

/** The rows for linking and lookup in a warm JVM. */
final class LinkingRows {

    /** What the JIT makes of the same code differs by a tenth from one JVM to the next. */
    private static final int WARM_JVMS = 3;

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
        groups.put("python", () -> againstMold("libpython3.11-pic.a, warm", Workload.PYTHON));
        groups.put("protobuf", () -> againstMold("libprotobuf.a, whole, warm", Workload.PROTOBUF));
        groups.put("formats", this::formats);
        groups.put("scaling", this::scaling);
        groups.put("running", this::running);
        groups.put("isolated", this::isolated);
    }

    private void lookup() throws IOException, InterruptedException, RunnerException {
        Jmh.Result alone = jmh.lookup(
                Peer.of("./loader_bench", "lookup", "./many.so"), Peer.of("./orc_bench", "lookup", "many.o"));
        String work = "Lookup among 10,000 names";
        table.headline(work, alone.nanos(), "dlsym", alone.peers().get(0));
        table.headline(work, alone.nanos(), "ORC", alone.peers().get(1));
        table.figure("Lookup, allocation", String.format(Locale.ROOT, "%.2f bytes", alone.bytes()));
        Figures pass = Figures.ofProbe(LookupCompanyProbe.class);
        double undisturbed = pass.get("alone") / LookupBenchmark.NAMES;
        table.cost("Lookup beside a second thread", pass.get("lookups") / LookupBenchmark.NAMES, "alone", undisturbed);
        table.cost("Lookup during a link", pass.get("links") / LookupBenchmark.NAMES, "alone", undisturbed);
    }

    private void tiny() throws IOException, InterruptedException {
        Figures tenon = Figures.ofProbe(TinyProbe.class);
        double orc = tenon.get("orc");
        String bound = "Tiny object: add, bind, call, close";
        table.headline(bound, tenon.get("bound"), "ORC", orc);
        table.race(bound, tenon.get("bound"), "dlopen", tenon.get("dlopen"));
        table.race("Tiny object: add, find, close", tenon.get("plain"), "ORC", orc);
        table.race("The same, tied to a confined arena", tenon.get("confined"), "ORC", orc);
        double orcLater = tenon.get("orc.threads");
        table.race("Tiny object, bound, 200 idle threads", tenon.get("bound.threads"), "ORC", orcLater);
        table.race("Tiny object, found, 200 idle threads", tenon.get("plain.threads"), "ORC", orcLater);
    }

    private void sqlite() throws RunnerException {
        Jmh.Result link = jmh.link(Workload.SQLITE, Peer.orc("link", Workload.SQLITE));
        table.headline("libsqlite3.a, warm", link.nanos(), "ORC", link.peers().getFirst());
    }

    private void crypto() throws RunnerException {
        Workload crypto = Workload.CRYPTO;
        Jmh.Result link = jmh.link(crypto, Peer.orc("link", crypto), Peer.mold(crypto), Peer.dlopen(crypto));
        String work = "libcrypto.a, warm";
        table.headline(work, link.nanos(), "ORC", link.peers().get(0));
        table.headline(work, link.nanos(), "mold", link.peers().get(1));
        table.race(work, link.nanos(), "dlopen", link.peers().get(2));
    }

    private void againstMold(String work, Workload workload) throws RunnerException {
        Jmh.Result link = jmh.link(workload, Peer.mold(workload));
        table.race(work, link.nanos(), "mold", link.peers().getFirst());
    }

    private void formats() throws IOException, InterruptedException {
        List<Figures> runs = new ArrayList<>();
        for (int i = 0; i < WARM_JVMS; i++) {
            runs.add(Figures.ofProbe(FormatsProbe.class));
        }
        double elf = meanOf(runs, Workload.LARGE_ELF);
        double machO = meanOf(runs, Workload.LARGE_MACH_O);
        double coff = meanOf(runs, Workload.LARGE_COFF);
        table.cost("A large program as Mach-O", machO, "as ELF", elf);
        table.cost("A large program as COFF", coff, "as ELF", elf);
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
            table.cost(work + ": time", costs.get(kind + "-large.time"), "a tenth", costs.get(kind + "-small.time"));
            table.sizes(
                    work + ": memory", costs.get(kind + "-large.memory"), "a tenth", costs.get(kind + "-small.memory"));
        }
    }

    private void running() throws IOException, InterruptedException {
        Figures both = Figures.ofProbe(RunningProbe.class);
        double calls = both.get("calls");
        table.cost(
                "A call from Java", both.get("call.linked") / calls, "shared library", both.get("call.shared") / calls);
        table.cost("A bound call", both.get("bound") / calls, "a downcall handle", both.get("handle") / calls);
        table.cost("An SQLite query", both.get("run.linked"), "shared library", both.get("run.shared"));
    }

    private void isolated() throws IOException, InterruptedException {
        Figures both = Figures.ofProbe(IsolationProbe.class);
        double calls = both.get("calls");
        table.cost(
                "An isolated call",
                both.get("call.isolated") / calls,
                "a plain downcall",
                both.get("call.plain") / calls);
        table.cost(
                "An isolated session: open, link, call, close", both.get("session"), "/bin/true", both.get("process"));
        table.cost(
                "libcrypto.a, isolated, with its close", both.get("link.isolated"), "in process", both.get("link.own"));
        table.cost(
                "A kernel over a million rows, isolated",
                both.get("kernel.isolated") / both.get("batches"),
                "in process",
                both.get("kernel.own") / both.get("batches"));
    }
}
