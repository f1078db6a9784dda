package dev.tenon.tests.plugins;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** perf and gdb find the code of an isolated session in its executor. */
class IsolatedToolsTest {
    private static final String SOURCE = """
            #include <sys/prctl.h>
            #include <unistd.h>
            __attribute__((noipa)) static void spin(void) { for (volatile int i = 0; i < 100000000; i++) {} }
            int process(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); return getpid(); }
            int work(void) { spin(); return getpid(); }
            """;

    private Workshop shop;

    @BeforeEach
    void compile(@TempDir Path folder) {
        shop = new Workshop(folder);
        shop.c("work", SOURCE, "-g");
    }

    @Test
    void perfNamesALinkedFunction() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String process = shop.shell(("perf record -q -N -B -e cpu-clock:u -o perf.data '%s' -XX:TieredStopAtLevel=1"
                                + " --enable-native-access=ALL-UNNAMED -cp '%s' '%s'")
                        .formatted(java, System.getProperty("java.class.path"), Profiled.class.getName()))
                .output();
        try {
            assertThat(shop.shell(
                                    "DEBUGINFOD_URLS= perf report -i perf.data --stdio -q --sort symbol --comms tenon-executor | head -1")
                            .output())
                    .contains("spin");
        } finally {
            Files.delete(Path.of("/tmp/perf-" + process + ".map"));
        }
    }

    static final class Profiled {
        private Profiled() {}

        public static void main(String[] arguments) {
            try (Session session = open("perf")) {
                Library library = session.newLibrary("profiled");
                library.add(Path.of("work.o"));
                System.out.print(library.bind(IntSupplier.class, "work").getAsInt());
            }
        }
    }

    private static Session open(String plugin) {
        Session session = Session.builder().isolated(true).open();
        session.plugins().load(PluginSource.builtIn(plugin));
        return session;
    }

    @Test
    void gdbKnowsALinkedFunctionAndTheSessionClosesAfterAKill() {
        try (Session session = open("gdb")) {
            Library library = session.newLibrary("debugged");
            library.add(shop.path("work.o"));
            IntSupplier process = library.bind(IntSupplier.class, "process");
            assertThat(shop.shell("DEBUGINFOD_URLS= gdb -nx -batch -p " + process.getAsInt()
                                    + " -ex 'info line spin' -ex kill")
                            .output())
                    .contains("Line 3 of", "work.c");
            assertThatThrownBy(process::getAsInt).isInstanceOf(NativeCrashException.class);
        }
    }
}
