package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.UNSUPPORTED;
import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CxxRuntimeTest extends SessionFixture {
    private static final String CATCHER = """
            struct Guard { int &count; ~Guard() { count++; } };
            __attribute__((noinline)) static void thrower(int &count) { Guard guard{count}; throw hook(40); }
            API int run() { int count = 1; try { thrower(count); } catch (int thrown) { return thrown + count; } return 0; }
            """;
    private static final String OWN_NEW = """
            #include <cstdlib>
            static int allocations;
            void *operator new(std::size_t size) { allocations++; return std::malloc(size); }
            void operator delete(void *p) noexcept { std::free(p); }
            void operator delete(void *p, std::size_t) noexcept { std::free(p); }
            """;
    private static final String USES_STRING =
            "#include <string>\nAPI int run(int n) { std::string text; text.append(n + 100, 'x'); return text.size(); }";

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fPIE"})
    void runtimeIsFoundByItselfAndCallOnceWorks(String flag) {
        library.add(cxx("a", """
                #include <mutex>
                #include <sstream>
                #include <thread>
                static std::once_flag once;
                API int run() {
                    std::ostringstream text;
                    auto work = [&] { std::call_once(once, [&] { text << 4 << 2; }); };
                    std::thread(work).join();
                    work();
                    return std::stoi(text.str());
                }
                """, flag));
        assertThat(callInt(library, "run")).isEqualTo(42);
    }

    @Test
    void exceptionCrossesLibrariesBatchesAndTheCLibrary() {
        String type = "struct Error { int code; virtual ~Error() {} };\n";
        Library base = newLibrary("base");
        base.add(
                cxx("thrower", type + "API int compare(const void *, const void *) { Error e; e.code = 9; throw e; }"));
        base.initialize();
        library.linkAgainst(base);
        library.add(cxx("catcher", type + """
                #include <cstdlib>
                API int compare(const void *, const void *);
                API int run() { int two[2] = {}; try { qsort(two, 2, sizeof(int), compare); } catch (Error &e) { return e.code; } return 0; }
                """));
        assertThat(callInt(library, "run")).isEqualTo(9);
    }

    @Test
    void exceptionsWorkAfterOtherUnitsWereUnloaded() {
        byte[] object = bytes(cxx("a", CATCHER));
        List<Library> open = new ArrayList<>();
        Random random = new Random(1);
        for (int round = 0; round < 60; round++) {
            open.add(newLibrary("copy"));
            open.getLast().add(object);
            assertThat(open).allMatch(one -> callInt(one, "run") == 42);
            if (round % 3 != 0) {
                open.remove(random.nextInt(open.size())).close();
            }
        }
    }

    @Test
    void exceptionsWorkWhileUnitsComeAndGoOnAnotherThread() {
        cxx("a", CATCHER.replace("hook(40)", "40"));
        assertThat(shop.java(List.of(), Churn.class).output()).isEqualTo("all caught\n");
    }

    static final class Churn {
        private Churn() {}

        public static void main(String[] arguments) {
            byte[] object = bytes(Path.of("a.o"));
            try (Session session = Session.open()) {
                Deque<Library> passing = new ArrayDeque<>(List.of(load(session, object)));
                MemorySegment run = load(session, object).findOrThrow("run");
                Future<Boolean> churn = start(() -> {
                    for (int round = 0; round < 1500; round++) {
                        passing.add(load(session, object));
                        if (round % 5 != 0) {
                            (round % 2 == 0 ? passing.removeFirst() : passing.removeLast()).close();
                        }
                    }
                    return true;
                });
                boolean caught = true;
                while (!churn.isDone()) {
                    caught &= callInt(run, 0) == 42;
                }
                System.out.println(join(churn) && caught ? "all caught" : "wrong result");
            }
        }

        private static Library load(Session session, byte[] object) {
            Library library = session.newLibrary("copy");
            library.add(object);
            library.initialize();
            return library;
        }
    }

    @Test
    void ownMallocIsRefused() {
        library.add(c("a", "void *malloc(unsigned long size) { return 0; } int run(void) { return 1; }"));
        assertThat(assertFails(UNSUPPORTED, () -> library.find("run")))
                .hasMessageContainingAll("a.o", "malloc", "--wrap");
    }

    @Test
    void ownOperatorNewIsRefusedBesideTheSharedRuntime() {
        library.add(cxx("a", OWN_NEW + USES_STRING));
        assertThat(assertFails(UNSUPPORTED, () -> library.find("run")))
                .hasMessageContainingAll("operator new", "libstdc++.a");
    }

    @Test
    void ownOperatorNewIsRefusedWhenTheSharedRuntimeComesInALaterBatch() {
        library.add(cxx("new", OWN_NEW));
        library.initialize();
        library.add(cxx("a", USES_STRING));
        assertThat(assertFails(UNSUPPORTED, () -> library.find("run"))).hasMessageContaining("operator new");
    }

    @Test
    void ownOperatorNewIsRefusedWhenItComesFromAnotherLibrary() {
        Library allocator = newLibrary("allocator");
        allocator.add(cxx("new", OWN_NEW));
        library.linkAgainst(allocator);
        library.add(cxx("a", USES_STRING));
        assertThat(assertFails(UNSUPPORTED, () -> library.find("run"))).hasMessageContaining("operator delete");
    }

    @Test
    void ownOperatorNewServesTheStaticRuntime() {
        library.add(cxx("a", OWN_NEW + USES_STRING + "API int count() { return allocations; }"));
        library.addLibrary(":libstdc++.a");
        assertThat(callInt(library, "run")).isEqualTo(100);
        assertThat(callInt(library, "count")).isPositive();
    }

    @Test
    void standardStreamsSurviveAReload() {
        cxx("a", "#include <iostream>\nAPI int run() { std::cout << \"hello \" << 1.5 << std::endl; return 0; }");
        assertThat(shop.java(List.of(), Embedder.class, "a.o", "run", "close-unit", "a.o", "run")
                        .output())
                .isEqualTo("hello 1.5\nrun = 0\n".repeat(2));
    }
}
