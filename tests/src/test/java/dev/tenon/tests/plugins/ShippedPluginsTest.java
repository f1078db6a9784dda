package dev.tenon.tests.plugins;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;

/** The plugins for perf, Log4j and JFR. */
class ShippedPluginsTest extends RegistryFixture {
    private static Path perfMap(Object pid) {
        return Path.of("/tmp/perf-" + pid + ".map");
    }

    /** User-space samples on a software clock need neither counters nor privilege. */
    @Test
    void perfNamesALinkedLocalFunction() throws IOException {
        cxx("main", """
                #include <time.h>
                namespace { [[gnu::noipa]] void spin(int n) { for (volatile int i = 0; i < n; i = i + 1) {} } }
                int main() {
                    timespec used{}; // By this thread, whatever the JVM's others do.
                    for (; !used.tv_sec && used.tv_nsec < 300000000; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used)) spin(1000000);
                    printf("%d", getpid());
                }
                """);
        String pid =
                sh("perf record -q -N -B -e cpu-clock:u -o perf.data '%s' run --plugin perf main.o".formatted(TENON));
        try {
            assertThat(
                            sh(
                                    "DEBUGINFOD_URLS= perf report -i perf.data --stdio -q --sort symbol --comms main.o | head -1"))
                    .contains("(anonymous namespace)::spin");
        } finally {
            Files.delete(perfMap(pid));
        }
    }

    @Test
    void perfMapHasALineForEachFunctionAndNeverAnAddressTwice() throws IOException {
        Path map = perfMap(ProcessHandle.current().pid());
        Path object = assembly("odd", """
                .globl typeless; typeless: nop; nop; nop
                .type twin, @function; .globl sized; .type sized, @function
                twin: sized: mov $7, %eax; ret; .size sized, 6
                .type forged, @function; forged: ret
                .data; .globl variable; variable: .long 0
                """);
        sh("objcopy --redefine-sym 'forged=two\n1 1 lines' odd.o");
        plugins.load(PluginSource.builtIn("perf"));
        try {
            Set<Long> addresses = new HashSet<>();
            for (int round = 0; round < 3; round++) {
                try (Library library = session.newLibrary("profiled")) {
                    library.add(object);
                    library.check();
                    assertThat(callInt(library, "sized")).isEqualTo(7);
                    long at = library.findOrThrow("typeless").address();
                    assertThat(addresses.add(at)).isTrue();
                    assertThat(Files.readAllLines(map))
                            .hasSize(3 * addresses.size())
                            .endsWith(
                                    "%x 3 typeless".formatted(at),
                                    "%x 6 sized".formatted(at + 3),
                                    "%x 1 two\\x0a1 1 lines".formatted(at + 9));
                }
            }
        } finally {
            Files.delete(map);
        }
    }

    /** More than a slab holds, since a tool's addresses are not used again. */
    @Test
    void memoryOfWatchedCodeIsGivenBack() throws IOException {
        Path large = assembly("large", ".globl large; large: mov $7, %eax; ret; .fill 1 << 20");
        plugins.load(PluginSource.builtIn("gdb"));
        for (int round = 0; round < 40; round++) {
            try (Library library = session.newLibrary("watched")) {
                library.add(large);
                assertThat(callInt(library, "large")).isEqualTo(7);
            }
        }
        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(line -> line.contains(" r-xp ") && line.contains("tenon-code"))
                .hasSizeLessThan(2);
    }

    @Test
    void verboseOptionsLogToStandardErrorAndNamesStayText() {
        c("main", "int answer(void); int main(void) { printf(\"%d\\n\", answer()); }");
        shop.archive("lib\u001b${java:vm}{}.a", answer());
        Outcome steps = shop.tenon("run -v main.o lib*.a -- -vv");
        assertThat(steps.output()).isEqualTo("42\n");
        assertThat(steps.err()).matches("""
                INFO tenon main.o: linked 2 units in [\\d.]+ ms
                INFO tenon main.o: initialized 2 units in [\\d.]+ ms
                """);
        assertThat(shop.tenon("run main.o lib*.a -vv").err())
                .containsPattern("DEBUG tenon +" + Pattern.quote("lib\\x1b${java:vm}{}.a(answer.o): ")
                        + "\\d+ bytes of code, .*'answer', referenced by main.o");
        assertThat(errorsOf("run --plugin log4j main.o"))
                .containsPattern("WARN .* failed after .* undefined symbol 'answer'");
    }

    @Test
    void log4jFollowsTheApplicationsOwnConfiguration() {
        List<String> configuration = List.of(
                "-Dlog4j.provider=org.apache.logging.log4j.simple.internal.SimpleProvider",
                "-Dorg.apache.logging.log4j.simplelog.logFile=System.out",
                "-Dorg.apache.logging.log4j.simplelog.dev.tenon.level=INFO");
        assertThat(shop.java(configuration, Logged.class, answer().toString(), "log4j", "")
                        .output())
                .containsSubsequence("app: linked 1 unit", "app: initialized 1 unit", "app: unloaded 1 unit");
    }

    @Test
    void jfrEventsComeUnaskedOnceTheJvmRecords() throws IOException {
        shop.java(List.of(), Recorded.class, answer().toString()).output();
        List<RecordedEvent> events = RecordingFile.readAllEvents(shop.path("app.jfr"));
        assertThat(ofType(events, "dev.tenon.Step"))
                .allMatch(event -> event.getString("library").equals("app"))
                .allMatch(event -> event.getDuration("elapsed").isPositive())
                .map(event -> event.getString("step") + " " + event.getString("failure"))
                .containsExactly(
                        "checked null",
                        "linked null",
                        "initialized null",
                        "failed <alias a>: undefined symbol 'b'",
                        "unloaded null");
        assertThat(ofType(events, "dev.tenon.Unit").getFirst())
                .matches(event -> event.getString("unit").endsWith("answer.o") && event.getLong("code") > 0);
    }

    @Test
    void jfrWritesAFileAndNothingElseThoughTheProgramEndsTheProcess() throws IOException {
        c("main", "int main(void) { _exit(3); }");
        Path temporary = Files.createDirectory(shop.path("temporary"));
        String options = "JDK_JAVA_OPTIONS=-Djava.io.tmpdir=temporary ";
        assertThat(shop.shell(options + "exec '" + TENON + "' run --plugin jfr=run.jfr main.o")
                        .status())
                .isEqualTo(3);
        assertThat(ofType(RecordingFile.readAllEvents(shop.path("run.jfr")), "dev.tenon.Step"))
                .map(event -> event.getString("step"))
                .containsExactly("linked", "initialized");
        c("main", "int absent(void); int main(void) { return absent(); }");
        assertThat(shop.shell(options + "exec '" + TENON + "' run --plugin jfr=run.jfr main.o")
                        .out())
                .isEmpty();
        assertThat(ofType(RecordingFile.readAllEvents(shop.path("run.jfr")), "dev.tenon.Step"))
                .map(event -> event.getString("step"))
                .containsExactly("failed");
        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void jfrFileOfAnApplicationHasEveryStep() throws IOException {
        shop.java(List.of(), Logged.class, answer().toString(), "jfr", "app.jfr")
                .output();
        assertThat(ofType(RecordingFile.readAllEvents(shop.path("app.jfr")), "dev.tenon.Step"))
                .map(event -> event.getString("step"))
                .containsExactly("linked", "initialized", "unloaded");
    }

    private static List<RecordedEvent> ofType(List<RecordedEvent> events, String type) {
        return events.stream()
                .filter(event -> event.getEventType().getName().equals(type))
                .toList();
    }

    static final class Logged {
        private Logged() {}

        /** The arguments are an object, a plugin's id and its argument. */
        public static void main(String[] words) {
            PluginSource plugin = PluginSource.builtIn(words[1]).withArgument(words[2]);
            try (Session session = Session.builder().plugin(plugin).open()) {
                Library library = session.newLibrary("app");
                library.add(Path.of(words[0]));
                library.initialize();
            }
        }
    }

    static final class Recorded {
        private Recorded() {}

        public static void main(String[] object) throws IOException {
            try (Recording recording = new Recording()) {
                recording.start();
                try (Session session = Session.open()) {
                    Library library = session.newLibrary("app");
                    library.add(Path.of(object[0]));
                    library.check();
                    library.initialize();
                    library.alias("a", "b", 0);
                    assertThatExceptionOfType(LinkException.class).isThrownBy(() -> library.find("a"));
                }
                recording.dump(Path.of("app.jfr"));
            }
        }
    }
}
