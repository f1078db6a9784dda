package dev.tenon.tests.bitcode;

import static dev.tenon.core.InputOption.TIERED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.MemoryUse;
import dev.tenon.core.PluginSource;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When a tiered module is optimized, and what happens if that fails or the module closes. */
class TieredLifeTest extends TieredFixture {
    private final Logger logger = Logger.getLogger("dev.tenon.tiered");
    private final List<String> warnings = new CopyOnWriteArrayList<>();
    private final List<String> events = new CopyOnWriteArrayList<>();

    private final class Listening implements Plugin, LinkListener {
        @Override
        public String id() {
            return "listening";
        }

        @Override
        public void install(PluginContext context) {
            context.addListener(this);
        }

        @Override
        public void linked(Event event) {
            event.units().forEach(unit -> events.add(unit.name()));
        }

        @Override
        public void failed(Event event, LinkException failure) {
            events.add("failed");
        }
    }

    @BeforeEach
    void listen() {
        logger.setFilter(record -> !warnings.add(record.getMessage()));
    }

    @AfterEach
    void stopListening() {
        logger.setFilter(null);
    }

    private Session listeningSession() {
        Session session = open(Session.builder());
        session.plugins().load(PluginSource.of(new Listening()));
        return session;
    }

    @Test
    void onlyWhatIsHotIsOptimizedAndNothingElseIsLinkedForIt() {
        Session session = listeningSession();
        Path module = module("kernel", "");
        Library cold = session.newLibrary("cold");
        cold.add(module, TIERED);
        call(cold, "work", 10_000);
        Library hot = session.newLibrary("hot");
        hot.add(module, TIERED);
        assertThat(isOptimized(hot)).isFalse();
        call(hot, "work", 1);
        hot.add(shop.c(
                "early", "void absent(void); __attribute__((constructor)) static void start(void) { absent(); }"));
        heat(hot);
        assertThat(isOptimized(cold)).isFalse();
        assertThat(events).containsExactly(module.toString(), module.toString(), module + " (optimized)");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"asm(\"no_such_instruction\") | no_such_instruction", "void absent(void); absent() | absent"})
    void failureLeavesTheFirstVersionAndIsReported(String statement, String words) {
        Library library = listeningSession().newLibrary("query");
        Unit unit = library.add(module("kernel", "ONLY_OPTIMIZED(" + statement + ")"), TIERED);
        await(() -> call(library, "work", MUCH_WORK) > 0 && !warnings.isEmpty());
        assertThat(warnings).singleElement().asString().contains("kernel.o cannot be optimized", words);
        assertThat(events).containsOnlyOnce("failed");
        assertThat(isOptimized(library)).isFalse();
        library.initialize();
        unit.close();
        assertThat(library.memory()).isEqualTo(MemoryUse.NONE);
    }

    @Test
    void closingCancelsAndOtherKernelsDoNotWait() throws IOException {
        shop.shell("mkfifo pipe").output();
        Path waits = module("waits", "ONLY_OPTIMIZED(asm(\".incbin \\\"" + shop.path("pipe") + "\\\"\"))");
        Session session = open(Session.builder());
        for (boolean wholeSession : List.of(false, true)) {
            Library library = session.newLibrary("query");
            library.add(waits, TIERED);
            call(library, "work", MUCH_WORK);
            try (OutputStream _ = Files.newOutputStream(shop.path("pipe"))) { // LLVM is reading it now.
                Library other = session.newLibrary("other" + wholeSession);
                other.add("answer.ll", ANSWER.getBytes(UTF_8), TIERED);
                assertThat(call(other, "answer", 0)).isEqualTo(42);
                assertThat(children()).hasSize(2);
                if (wholeSession) {
                    session.close();
                    assertThat(children()).isEmpty();
                } else {
                    library.close();
                    await(() -> children().size() == 1);
                }
            }
        }
        await(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().equals("tenon-optimizer")));
        assertThat(warnings).isEmpty();
    }

    @Test
    void inlineFunctionsOutliveTheUnitsThatShareThem() {
        String shared = """
                __attribute__((noinline)) inline int shared(int x) { static int sum; return sum += x; }
                int (*volatile NAME_pointer)(int) = shared;
                extern "C" int NAME(int x) { return NAME_pointer == shared ? NAME_pointer(x) : -1; }
                """;
        Path hot = module("hot", shared.replace("NAME", "hot"), CXX);
        Path other = raw("other", shared.replace("NAME", "other"), CXX);
        for (boolean hotIsFirst : List.of(true, false)) {
            Library library = library(Session.builder());
            Unit first = hotIsFirst ? library.add(hot, TIERED) : library.add(other);
            var _ = hotIsFirst ? library.add(other) : library.add(hot, TIERED);
            assertThat(call(library, "other", 1)).isEqualTo(1);
            heat(library);
            assertThat(call(library, "hot", 1)).isEqualTo(2);
            first.close();
            library.add(shop.c("filler", "int filler(int x) { return x; } char room[9999] = {1};"));
            call(library, "filler", 0);
            assertThat(call(library, hotIsFirst ? "other" : "hot", 1)).isEqualTo(3);
        }
    }

    @Test
    void kernelsCloseAtAnyMomentOfBeingOptimized() throws Exception {
        byte[] text = Files.readAllBytes(module("kernel", "", "-S"));
        Library library = library(Session.builder().cache(shop.path("cache"), 1 << 24));
        MemoryUse before = library.memory();
        for (int millis = 0; millis < 45; millis += 3) {
            try (Unit _ = library.add("kernel.ll", text, TIERED)) {
                call(library, "work", MUCH_WORK);
                Thread.sleep(millis);
                assertThat(call(library, "work", 5)).isEqualTo(5);
            }
        }
        assertThat(library.memory()).isEqualTo(before);
        assertThat(warnings).isEmpty();
    }
}
