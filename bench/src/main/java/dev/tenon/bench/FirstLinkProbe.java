package dev.tenon.bench;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import javax.management.JMException;

/** Times the first thing that a JVM does, which the property {@code work} names. */
final class FirstLinkProbe {
    private FirstLinkProbe() {}

    public static void main(String[] arguments) throws Throwable {
        switch (System.getProperty("work")) {
            case "crypto" -> link(Workload.CRYPTO);
            case "tiny" -> link(Workload.TINY);
            case "downcall" -> downcall();
            default -> weigh();
        }
    }

    private static void link(Workload workload) {
        long start = System.nanoTime();
        try (Session session = Session.open()) {
            workload.linkInto(session.newLibrary("first"));
            Figures.print("first", System.nanoTime() - start);
        }
    }

    private static void downcall() throws Throwable {
        long start = System.nanoTime();
        Linker linker = Linker.nativeLinker();
        int pid = (int)
                linker.downcallHandle(linker.defaultLookup().findOrThrow("getpid"), FunctionDescriptor.of(JAVA_INT))
                        .invokeExact();
        Figures.print("first", System.nanoTime() - start);
        Calls.expect(ProcessHandle.current().pid(), (long) pid);
    }

    /** The second link keeps nothing that the session needs anyway. */
    private static void weigh() throws IOException, JMException {
        try (Session session = Session.open()) {
            Workload.CRYPTO.linkInto(session.newLibrary("first"));
            var _ = Footprint.afterCollection();
            long before = Footprint.afterCollection().heap();
            Library second = session.newLibrary("second");
            Workload.CRYPTO.linkInto(second);
            Figures.print("heap", Footprint.afterCollection().heap() - before);
            Figures.print("code", second.memory().code());
        }
    }
}
