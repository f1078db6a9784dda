package dev.tenon.tests.elf;

import dev.tenon.tests.command.Toolbox;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Exceptions, backtraces and cancellation through linked code. */
class UnwindingTest extends Toolbox {
    private static final String TYPES = """
            struct Fault { int code; virtual ~Fault() {} Fault(int c) : code(c) {} };
            struct Guard { const char *name; ~Guard() { printf("~%s ", name); } };
            """;

    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fPIC", "-fno-pic", "-mcmodel=large"})
    void programCatchesWhatASharedLibraryThrows(String flag) {
        cxx("thrower", TYPES + "void fail() { Guard g{\"library\"}; throw Fault(7); }", "-fPIC");
        shared("thrower", "-lstdc++");
        cxx("main", TYPES + """
                void fail();
                int main() { try { Guard g{"main"}; fail(); } catch (const Fault &f) { printf("%d", f.code); } }""", flag);
        assertPrints("-no-pie main.o ./libthrower.so -lstdc++", "~library ~main 7");
    }

    @Override
    protected boolean isAboutRunningProcess() {
        return true;
    }

    @Test
    void sharedLibraryCatchesWhatTheProgramThrows() {
        cxx("catcher", TYPES + """
                int attempt(void (*f)()) { try { f(); } catch (const Fault &e) { return e.code; } return 0; }""", "-fPIC");
        shared("catcher", "-lstdc++");
        cxx("main", TYPES + """
                int attempt(void (*)());
                int main() { printf("%d", attempt([] { Guard g{"program"}; throw Fault(8); })); }""");
        assertPrints("main.o ./libcatcher.so -lstdc++", "~program 8");
    }

    @Test
    void exceptionPassesThroughTheCLibrary() {
        cxx("main", """
                int main() {
                    int numbers[] = {2, 1};
                    try {
                        qsort(numbers, 2, sizeof(int), [](const void *, const void *) -> int { throw 5; });
                    } catch (int n) { printf("%d", n); }
                }""");
        assertPrints("main.o -lstdc++", "5");
    }

    @Test
    void exceptionsWorkBeforeAndAfterMain() {
        cxx("main", """
                static void attempt(int n) { try { throw n; } catch (int caught) { printf("%d", caught); } }
                static struct Around { Around() { attempt(1); } ~Around() { attempt(3); } } around;
                int main() { attempt(2); }""");
        assertPrints("main.o -lstdc++", "123");
    }

    @Test
    void uncaughtExceptionReachesTheTerminateHandler() {
        cxx("main", """
                #include <exception>
                int main() { std::set_terminate([] { printf("terminate"); exit(3); }); throw 1; }""");
        assertEnds("main.o -lstdc++", 3, "terminate");
    }

    @Test
    void staticUnwinderFindsTheFrames() {
        cxx("main", TYPES + "int main() { try { Guard g{\"main\"}; throw 4; } catch (int n) { printf(\"%d\", n); } }");
        assertPrints("main.o -l:libstdc++.a -l:libgcc_eh.a", "~main 4");
    }

    @Test
    void backtraceWalksAndNamesLinkedFrames() {
        c("main", """
                #include <execinfo.h>
                void inner(void) {
                    void *frames[3];
                    Dl_info info;
                    for (int i = 0, n = backtrace(frames, 3); i < n; i++)
                        printf("%s ", dladdr(frames[i], &info) ? info.dli_sname : "?");
                }
                void outer(void) { inner(); }
                int main(void) { outer(); }""", "-O0", "-fomit-frame-pointer");
        assertPrints("-rdynamic main.o", "inner outer main ");
    }

    @Test
    void cancellationRunsDestructorsAndCleanupHandlers() {
        c("waiter", """
                static void say(void *text) { printf("%s ", (char *)text); }
                void wait_forever(void) { pthread_cleanup_push(say, "handler"); pause(); pthread_cleanup_pop(0); }""");
        cxx("main", TYPES + """
                extern "C" void wait_forever();
                int main() {
                    pthread_t thread;
                    void *result;
                    pthread_create(&thread, 0, [](void *p) { Guard g{"thread"}; wait_forever(); return p; }, 0);
                    pthread_cancel(thread);
                    pthread_join(thread, &result);
                    printf("%d", result == PTHREAD_CANCELED);
                }""");
        assertPrints("main.o waiter.o -lstdc++", "handler ~thread 1");
    }

    @Test
    void exceptionLeavesASignalHandler() {
        cxx("main", TYPES + """
                int *volatile nowhere;
                int main() {
                    signal(SIGSEGV, [](int n) { throw n; });
                    try { Guard g{"main"}; *nowhere = 1; } catch (int n) { printf("%d", n); }
                }""", "-fnon-call-exceptions");
        assertPrints("main.o -lstdc++", "~main 11");
    }
}
