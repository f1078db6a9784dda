package dev.tenon.bench;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What an application meets that links once, as it starts. */
final class FirstUseRows {
    private static final String TRAINED = "-XX:AOTCache=first.aot";

    private final Table table;

    FirstUseRows(Table table) {
        this.table = table;
    }

    void addTo(Map<String, Suite.Group> groups) {
        groups.put("first", this::firstLinks);
        groups.put("aot", this::withAotCache);
        groups.put("jni", this::jni);
    }

    private static Turns.Side first(String work, String... options) {
        String[] all = Arrays.copyOf(options, options.length + 1);
        all[options.length] = "-Dwork=" + work;
        return () -> Figures.ofProbe(FirstLinkProbe.class, all).get("first");
    }

    private void firstLinks() throws IOException, InterruptedException {
        double[] nanos =
                Turns.take(first("crypto"), Peer.orc("link", Workload.CRYPTO), first("tiny"), first("downcall"));
        table.headline("First link of libcrypto.a in a fresh JVM", nanos[0], "ORC, warm", nanos[1]);
        table.cost("First link of a tiny object", nanos[2], "the JDK's first downcall", nanos[3]);
        Figures kept = Figures.ofProbe(FirstLinkProbe.class, "-Dwork=weigh");
        table.sizes("Heap kept after linking libcrypto.a", kept.get("heap"), "its code", kept.get("code"));
    }

    private void withAotCache() throws IOException, InterruptedException {
        List<String> training =
                Figures.commandOf(FirstLinkProbe.class, "-Dwork=crypto", "-XX:AOTCacheOutput=first.aot");
        var _ = Figures.outputOf(training.toArray(String[]::new));
        double[] nanos = Turns.take(first("crypto", TRAINED), first("crypto"), first("tiny", TRAINED), first("tiny"));
        table.race("First link of libcrypto.a with an AOT cache", nanos[0], "without", nanos[1]);
        table.race("First link of a tiny object with an AOT cache", nanos[2], "without", nanos[3]);
    }

    private void jni() throws IOException, InterruptedException {
        String work = "sqlite-jdbc, from its jar to the first call";
        double[] fresh = Turns.take(freshJni("tenon"), freshJni("unpack"));
        table.cost(work, fresh[0], "unpack and load", fresh[1]);
        Figures warm = Figures.ofProbe(JniProbe.class);
        table.cost("The same, warm", warm.get("tenon"), "unpack and load", warm.get("unpack"));
    }

    private static Turns.Side freshJni(String way) {
        return () -> Figures.ofProbe(JniProbe.class, "-Dfresh=" + way).get(way);
    }
}
