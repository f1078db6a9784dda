package dev.tenon.tests.elf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Thread-locals in a program that owns the process. */
class ThreadLocalTest extends Toolbox {
    /** Calls step twice here and once on a new thread. */
    private static final String MAIN = """
            int step(void);
            static void *once(void *unused) { printf("%d ", step()); return NULL; }
            int main(void) {
                pthread_t thread;
                once(NULL);
                pthread_create(&thread, NULL, once, NULL);
                pthread_join(thread, NULL);
                once(NULL);
            }""";

    @Override
    protected boolean isAboutRunningProcess() {
        return true;
    }

    @BeforeEach
    void buildMain() {
        c("main", MAIN);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-ftls-model=local-exec",
                "-fPIC -ftls-model=initial-exec",
                "-fPIC -ftls-model=local-dynamic",
                "-fPIC",
                "-fPIC -fno-plt",
                "-fPIC -mcmodel=large",
                "-fPIC -mtls-dialect=gnu2"
            })
    void everyThreadGetsItsOwnInitializedAndAlignedCopy(String flags) {
        c("step", """
                extern __thread int shared;
                static __thread int first = 100, zero;
                static __thread _Alignas(64) char aligned[3];
                int step(void) {
                    char *volatile address = aligned;
                    return (uintptr_t)address % 64 ? -1 : (first += 100) + (zero += 10) + ++shared;
                }""", flags.split(" "));
        c("shared", "__thread int shared = 4;", flags.split(" "));
        assertPrints("main.o step.o shared.o", "215 215 326 ");
    }

    @Test
    void allModelsAgreeOnOneVariablesAddress() {
        String source = "extern __thread int value; int *NAME(void) { return &value; }";
        c("exec", source, "-DNAME=exec", "-ftls-model=local-exec");
        c("initial", source, "-DNAME=initial", "-fPIC", "-ftls-model=initial-exec");
        c("general", source, "-DNAME=general", "-fPIC");
        c("described", source, "-DNAME=described", "-fPIC", "-mtls-dialect=gnu2");
        c("step", """
                __thread int value = 5;
                int *exec(void), *initial(void), *general(void), *described(void);
                int step(void) { return ++*exec(), ++*initial(), ++*general(), ++*described(), value; }""");
        assertPrints("main.o exec.o initial.o general.o described.o step.o", "9 9 13 ");
    }

    @Test
    void descriptorCallKeepsTheRegisters() {
        c("step", """
                __thread double big[100000] = {0.5};
                __attribute__((noipa)) static double mix(double a, double b, long c, long d, long e) {
                    big[0] += 1;
                    return big[0] * a + b * c + d * e;
                }
                int step(void) { return mix(2, 10, 3, 20, 5); }""", "-fPIC", "-mtls-dialect=gnu2");
        assertPrints("main.o step.o", "133 133 135 ");
    }

    @Test
    void initialValueMayHoldAnAddress() {
        c("step", """
                static int numbers[] = {3, 4};
                __thread int *next = numbers;
                __thread int (*convert)(const char *) = atoi;
                int step(void) { return *next++ + convert("10"); }""");
        assertPrints("main.o step.o", "13 13 14 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fPIC"})
    void aMegabyteOfThreadLocalsWorks(String flag) {
        c("step", "__thread char big[1 << 20] = {7}; int step(void) { return big[0] + ++big[sizeof big - 1]; }", flag);
        assertPrints("main.o step.o", "8 8 9 ");
    }

    @Test
    void threadLocalAlignedToAPageNeedsPic() {
        String source = """
                __thread _Alignas(4096) int page = 1;
                int step(void) { int *volatile address = &page; return (uintptr_t)address % 4096 + page++; }""";
        c("fixed", source);
        c("pic", source, "-fPIC");
        assertThat(errorsOf(IN_EXECUTOR + "main.o fixed.o")).contains("fixed.o", "aligned to 4096", "-fPIC");
        assertPrints("main.o pic.o", "1 1 2 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIE", "-fPIC", "-fPIC -mtls-dialect=gnu2"})
    void programSharesASharedLibrarysThreadLocal(String flags) {
        c("owner", "__thread int count = 5; int bump(void) { return count += 10; }", "-fPIC");
        shared("owner");
        c(
                "step",
                "extern __thread int count; int bump(void); int step(void) { return count++, bump(); }",
                flags.split(" "));
        assertPrints("main.o step.o ./libowner.so", "16 16 27 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-ftls-model=global-dynamic", "-ftls-model=initial-exec", "-mtls-dialect=gnu2"})
    void sharedLibrarySharesTheProgramsThreadLocal(String flag) {
        c("user", "extern __thread int count; int bump(void) { return count += 10; }", "-fPIC", flag);
        shared("user");
        c("step", "__thread int count = 5; int bump(void); int step(void) { return count++, bump(); }");
        assertPrints("main.o step.o ./libuser.so", "16 16 27 ");
    }

    @Test
    void commonThreadLocalsMerge() {
        assembly("one", ".tls_common count,4,4");
        assembly("two", ".tls_common count,8,8");
        c("step", "extern __thread int count; int step(void) { return ++count; }");
        assertPrints("main.o step.o one.o two.o", "1 1 2 ");
    }

    @Test
    void inlineThreadLocalIsBuiltAndDestroyedOncePerThread() {
        String header = """
                struct Noisy { int n = 0; Noisy() { printf("+ "); } ~Noisy() { printf("-%d ", n); } };
                inline thread_local Noisy noisy;
                """;
        cxx("other", header + "void other() { noisy.n += 10; }");
        cxx("step", header + "void other(); extern \"C\" int step() { other(); return ++noisy.n; }");
        assertPrints("main.o step.o other.o -lstdc++", "+ 11 + 11 -11 22 -22 ");
    }

    @Test
    void threadLocalUsedAsAPlainVariableIsAnError() {
        c("step", "extern int count; int step(void) { return count; }");
        c("count", "__thread int count;");
        assertThat(errorsOf("run main.o step.o count.o")).contains("step.o", "'count'", "thread-local");
    }

    /** The C library has thread-locals, the unwinder has none, and both are asked through the system's loader. */
    @ParameterizedTest
    @ValueSource(strings = {"optind", "_Unwind_Resume", "plain"})
    void nameOfASharedLibraryUsedAsAThreadLocalIsAnError(String name) {
        c("plain", "int plain;", "-fPIC");
        shared("plain");
        for (String model : List.of("initial-exec", "global-dynamic")) {
            String source = "extern __thread int wrong __asm__(\"" + name + "\"); int step(void) { return wrong; }";
            c("step", source, "-fPIC", "-ftls-model=" + model);
            assertThat(errorsOf("run main.o step.o ./libplain.so"))
                    .contains("step.o", "needs a thread-local, and '" + name + "' is none");
        }
    }

    @Test
    void staticTlsThatRunsOutSaysHowToGetMore() {
        Path big =
                c("big", "__thread char big[1 << 20]; int step(void) { return ++big[9]; }", "-ftls-model=local-exec");
        try (Session session = Session.open()) {
            Library library = session.newLibrary("big");
            library.add(big);
            assertThatThrownBy(() -> library.find("step"))
                    .isInstanceOf(LinkException.class)
                    .hasMessageContainingAll("big.o", "static TLS", "-fPIC", "glibc.rtld.optional_static_tls");
        }
    }
}
