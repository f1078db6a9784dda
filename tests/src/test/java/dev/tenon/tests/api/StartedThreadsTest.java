package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import java.io.IOException;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Code is not unmapped under a thread that it has started. */
class StartedThreadsTest extends SessionFixture {
    private static final List<String> WAYS_TO_START = List.of(
            "pthread_t id; pthread_create(&id, 0, [](void *) -> void * { work(); return 0; }, 0); pthread_detach(id);",
            "thrd_t id; thrd_create(&id, [](void *) { work(); return 0; }, 0); thrd_detach(id);",
            "std::thread(work).detach();");

    private static final String HEADERS = "#include <pthread.h>\n#include <threads.h>\n#include <thread>\n";

    private Library link(Path object, String form) {
        Library linked = newLibrary(form);
        var _ = switch (form) {
            case "object" -> linked.add(object);
            case "file" -> linked.add(shared("libworker.so", object));
            default -> linked.add("libworker.so", bytes(shared("libworker.so", object)));
        };
        return linked;
    }

    private static boolean isWorkerLoaded() throws IOException {
        return Mappings.all().stream().anyMatch(line -> line.contains("libworker.so"));
    }

    @Test
    @OwnJvm
    void detachedThreadFinishesInClosedCodeWhichThenGoes() throws Exception {
        Path filler = c("filler", "int fill(void) { __asm__(\".rept 4000; nop; .endr\"); return 1; }");
        for (String start : WAYS_TO_START) {
            Path object = cxx("worker", HEADERS + """
                    static thread_local struct Own { const char *text = "finished"; ~Own() { text = "destroyed"; } } own;
                    static void work() { const char **text = &own.text; hook(0); static thread_local Own late; late.text = 0; note(*text); }
                    API int start() { START return 1; }
                    """.replace("START", start), "-fPIC");
            for (String form : List.of("object", "file", "bytes")) {
                try (Gate gate = new Gate()) {
                    hook = gate::pass;
                    try (Library linked = link(object, form)) {
                        assertThat(callInt(linked, "start")).isOne();
                        gate.awaitArrival();
                    }
                    try (Library other = link(filler, "object")) {
                        other.initialize();
                        gate.open();
                        Deployment.await("the thread", () -> !notes.isEmpty());
                    }
                }
                assertThat(notes).as("%s in %s", start, form).containsExactly("finished");
                notes.clear();
                Deployment.await("the library to go", () -> {
                    try (Library any = link(filler, "object")) {
                        any.initialize();
                    }
                    return !isWorkerLoaded();
                });
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"object", "file", "bytes"})
    void destructorThatJoinsItsThreadRunsAtTheClose(String form) throws IOException {
        Path object = cxx("worker", HEADERS + """
                #include <future>
                static thread_local struct Own { int n = 1; ~Own() { note("thread-local"); } } own;
                static struct Pool {
                    std::promise<int> started, stop;
                    std::thread worker;
                    ~Pool() { stop.set_value(0); worker.join(); note("joined"); }
                } pool;
                API int start() {
                    pool.worker = std::thread([] { pool.started.set_value(own.n); pool.stop.get_future().wait(); });
                    return pool.started.get_future().get();
                }
                """, "-fPIC");
        try (Library linked = link(object, form)) {
            assertThat(callInt(linked, "start")).isOne();
        }
        assertThat(notes).containsExactly("thread-local", "joined");
    }

    @Test
    @OwnJvm
    @InProcess("its threads")
    void openMpKeepsItsPoolAcrossCloses() throws Exception {
        Path object = c("sum", """
                int sum(void) {
                    int total = 0;
                #pragma omp parallel for reduction(+ : total) num_threads(3)
                    for (int i = 0; i < 100; i++) total += i;
                    return total;
                }
                """, "-fPIC", "-fopenmp");
        shop.shell("gcc -shared -fopenmp sum.o -o libsum.so").output();
        for (int round = 0; round < 20; round++) {
            try (Library linked = newLibrary("sum")) {
                var _ = round % 2 == 0 ? linked.add(bytes(shop.path("libsum.so"))) : linked.add(object);
                var _ = round % 2 == 0 ? null : linked.addLibrary("gomp");
                assertThat(callInt(linked, "sum")).isEqualTo(4950);
            }
        }
        assertThat(Mappings.all())
                .filteredOn(line -> line.contains("libgomp") && line.contains("r-xp"))
                .hasSize(1);
    }

    @Test
    @OwnJvm
    @InProcess("System.load")
    void libraryThatTheJvmUsesTooKeepsItsThreadLocals() {
        Path file = shared("libcommon.so", cxx("common", """
                static thread_local struct Own { int uses = 0; ~Own() { uses = -100; } } own;
                API int use() { return ++own.uses; }
                """, "-fPIC"));
        try (Library linked = newLibrary("common")) {
            linked.add(file);
            assertThat(callInt(linked, "use")).isOne();
            System.load(file.toString());
        }
        assertThat(callInt(SymbolLookup.loaderLookup().findOrThrow("use"), 0)).isEqualTo(2);
    }
}
