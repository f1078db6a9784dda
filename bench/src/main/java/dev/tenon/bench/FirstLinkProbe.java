package dev.tenon.bench;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import javax.management.JMException;

/** The first thing that a JVM does is to link libcrypto.a. Then it links that again, to weigh what a link keeps. */
final class FirstLinkProbe {
    private FirstLinkProbe() {}

    public static void main(String[] arguments) throws IOException, JMException {
        long start = System.nanoTime();
        try (Session session = Session.open()) {
            Workload.CRYPTO.linkInto(session.newLibrary("first"));
            Figures.print("first", System.nanoTime() - start);

            var _ = Footprint.afterCollection();
            long before = Footprint.afterCollection().heap();
            Library second = session.newLibrary("second");
            Workload.CRYPTO.linkInto(second);
            Figures.print("heap", Footprint.afterCollection().heap() - before);
            Figures.print("code", second.memory().code());
        }
    }
}
