package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Unit;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadLocalTest extends SessionFixture {
    private static final String COUNTER =
            "__thread int count = 10; static __thread int zeroed; int next(void) { return ++count + 100 * zeroed++; }";
    private static final String USER = "extern __thread int count; int peek(void) { return count; }";
    private static final String WITH_DESTRUCTOR = """
            struct Local { int uses = 0; ~Local() { note(uses == 1 ? "destroyed" : "corrupt"); } };
            static thread_local Local local;
            API int touch() { return ++local.uses; }
            """;

    /** A thread that was there before any code was linked. */
    private final ExecutorService oldThread = Executors.newSingleThreadExecutor();

    static List<String> models() {
        return List.of(
                "-fPIC -ftls-model=global-dynamic",
                "-fPIC -ftls-model=local-dynamic",
                "-fPIC -ftls-model=initial-exec",
                "-fPIE -ftls-model=local-exec",
                "-fPIC -mtls-dialect=gnu2");
    }

    @BeforeEach
    void startOldThread() {
        join(oldThread.submit(() -> 0));
    }

    @AfterEach
    void endOldThread() {
        oldThread.close();
    }

    private int onOldThread(String function) {
        return join(oldThread.submit(() -> callInt(library, function)));
    }

    @ParameterizedTest
    @MethodSource("models")
    void everyThreadOldOrNewHasItsOwnAndAReloadStartsAfresh(String flags) {
        Path object = c("counter", COUNTER, flags.split(" "));
        for (int round = 0; round < 2; round++) {
            try (Unit _ = library.add(object)) {
                assertThat(List.of(callInt(library, "next"), callInt(library, "next")))
                        .containsExactly(11, 112);
                assertThat(List.of(onOldThread("next"), onOldThread("next"))).containsExactly(11, 112);
                assertThat(join(start(() -> callInt(library, "next")))).isEqualTo(11);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fPIC -mtls-dialect=gnu2", "-fPIE"})
    void laterBatchSharesAVariableWithStaticTls(String flags) {
        library.add(c("counter", COUNTER, "-fPIE"));
        assertThat(onOldThread("next")).isEqualTo(11);
        library.add(c("user", USER, flags.split(" ")));
        assertThat(List.of(onOldThread("peek"), callInt(library, "peek"))).containsExactly(11, 10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fPIC -mtls-dialect=gnu2"})
    void anotherLibrarySharesAVariableWithDynamicTls(String flags) {
        library.add(c("counter", COUNTER, "-fPIC"));
        assertThat(callInt(library, "next")).isEqualTo(11);
        Library other = newLibrary("other");
        other.linkAgainst(library);
        other.add(c("user", USER, flags.split(" ")));
        assertThat(callInt(other, "peek")).isEqualTo(11);
        assertThat(join(start(() -> callInt(other, "peek")))).isEqualTo(10);
    }

    @Test
    void variableThatNoThreadHasUsedCanStillGetAFixedOffset() {
        library.add(c("counter", COUNTER, "-fPIC"));
        library.initialize();
        library.add(c("user", USER, "-fPIE"));
        assertThat(List.of(callInt(library, "peek"), callInt(library, "next"), callInt(library, "peek")))
                .containsExactly(10, 11, 11);
    }

    @Test
    void pendingUserOfAFixedOffsetWorksWhateverIsFoundFirst() {
        library.add(c("counter", COUNTER, "-fPIC"));
        library.add(c("user", USER, "-fPIE"));
        assertThat(callInt(library, "next")).isEqualTo(11);
        assertThat(callInt(library, "peek")).isEqualTo(11);
    }

    @Test
    void dynamicVariableInUseStillServesInitialExecCode() {
        library.add(c("counter", COUNTER, "-fPIC"));
        assertThat(callInt(library, "next")).isEqualTo(11);
        library.add(c("user", USER, "-fPIE"));
        assertThat(List.of(callInt(library, "peek"), onOldThread("peek"))).containsExactly(11, 10);
    }

    @Test
    void dynamicVariableInUseCannotServeLocalExecCodeAndTheErrorNamesTheCure() {
        library.add(c("counter", COUNTER, "-fPIC"));
        assertThat(callInt(library, "next")).isEqualTo(11);
        library.add(c("user", USER, "-ftls-model=local-exec"));
        assertThatThrownBy(() -> library.find("peek"))
                .isInstanceOf(LinkException.class)
                .hasMessageContainingAll("count", "-fPIC");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fPIC -mtls-dialect=gnu2"})
    void positionIndependentCodeNeedsNoStaticTls(String flags) {
        library.add(c(
                "big",
                "_Alignas(256) __thread char big[1 << 20] = {1}; int run(void) { char *volatile p = big; return p[0] + p[999999] + (long)p % 256; }",
                flags.split(" ")));
        assertThat(List.of(callInt(library, "run"), onOldThread("run"))).containsOnly(1);
    }

    @Test
    void staticTlsIsGivenBack() {
        byte[] object = bytes(c("a", "__thread char block[200]; int run(void) { return ++block[199]; }", "-fPIE"));
        for (int round = 0; round < 50; round++) {
            try (Unit _ = library.add(object)) {
                assertThat(callInt(library, "run")).isEqualTo(1);
            }
        }
    }

    @Test
    void shortageOfStaticTlsSaysHowToGetMoreAndTheAdviceWorks() {
        c("big", "__thread char big[30000]; int run(void) { return ++big[29999]; }", "-fPIE");
        String refusal = shop.java(List.of(), Embedder.class, "big.o", "run").output();
        assertThat(refusal)
                .contains("HOST_FAILURE", "big.o", "30000", "-fPIC", "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=");
        Map<String, String> more = Map.of("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=32768");
        assertThat(shop.java(more, List.of(), Embedder.class, "big.o", "run").output())
                .isEqualTo("run = 1\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"-fPIC", "-fPIE"})
    void codeStaysMappedUntilItsLastThreadLocalDestructorHasRun(String flag) throws InterruptedException {
        Unit unit = library.add(cxx("a", WITH_DESTRUCTOR, flag));
        assertThat(onOldThread("touch")).isEqualTo(1);
        unit.close();
        library.add(c(
                "filler",
                "const char filler[4000] = {1}; int fill(void) { __asm__(\".rept 2000; nop; .endr\"); return 1; }"));
        assertThat(callInt(library, "fill")).isEqualTo(1);
        assertThat(notes).isEmpty();
        oldThread.close();
        // The system's thread ends a little after the JVM's.
        while (notes.isEmpty()) {
            Thread.sleep(1);
        }
        assertThat(notes).containsExactly("destroyed");
    }

    @Test
    void codeOfAClosedKeyStaysUntilItsLastValueIsDestroyed() {
        library.add(c("threads", """
                #include <pthread.h>
                #include <semaphore.h>
                static pthread_t thread;
                static sem_t ran, may_end;
                static void *work(void *f) { ((void (*)(void))f)(); sem_post(&ran); sem_wait(&may_end); return 0; }
                int spawn(void (*f)(void)) { pthread_create(&thread, 0, work, f); return sem_wait(&ran); }
                int finish(void) { sem_post(&may_end); return pthread_join(thread, 0); }
                """));
        Unit unit = library.add(c("keyed", """
                #include <pthread.h>
                int spawn(void (*)(void));
                static pthread_key_t key;
                static void destroy(void *value) { note(value); }
                static void set(void) { pthread_setspecific(key, "destroyed"); }
                AT_START(pthread_key_create(&key, destroy))
                int arm(void) { return spawn(set); }
                """));
        assertThat(callInt(library, "arm") + callInt(library, "finish") + callInt(library, "arm"))
                .isZero();
        assertThat(notes).containsExactly("destroyed");
        unit.close();
        assertThat(callInt(library, "finish")).isZero();
        assertThat(notes).containsExactly("destroyed", "destroyed");
    }
}
