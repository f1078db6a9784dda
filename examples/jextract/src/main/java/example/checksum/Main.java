package example.checksum;

import dev.tenon.core.ExportOption;
import dev.tenon.core.Library;
import dev.tenon.core.Session;
import example.checksum.bindings.checksum_h;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandles;

/** Prints the checksum of each argument. */
public final class Main {
    // Before the first use of the bindings, which were generated with -l checksum.
    static {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("checksum");
            library.add(Main.class.getResource("/native/" + session.classifier() + "/libchecksum.a"));
            library.exportTo(MethodHandles.lookup(), ExportOption.libraryName("checksum"));
        }
    }

    private Main() {}

    public static void main(String[] arguments) {
        try (Arena arena = Arena.ofConfined()) {
            for (String text : arguments) {
                System.out.printf("%08x %s%n", checksum_h.checksum_of(arena.allocateFrom(text)), text);
            }
        }
        System.out.println(checksum_h.checksum_calls() + " calls");
    }
}
