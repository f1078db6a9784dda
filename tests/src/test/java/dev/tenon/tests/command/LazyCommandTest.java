package dev.tenon.tests.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LazyCommandTest {
    private Workshop shop;

    @BeforeEach
    void openWorkshop(@TempDir Path folder) {
        shop = new Workshop(folder);
    }

    private Outcome lazily(String main, String other) {
        shop.c("main", main);
        shop.c("other", other);
        return shop.tenon("run --lazy main.o other.o");
    }

    @Test
    void failedFirstCallEndsTheProgramWithItsCause() {
        Outcome outcome = lazily(
                "#include <stdio.h>\nint f(void); int main(void) { puts(\"before\"); return f(); }",
                "int missing(void); int f(void) { return missing(); }");
        assertThat(outcome.status()).isEqualTo(125);
        assertThat(outcome.out()).isEqualTo("before\n");
        assertThat(outcome.err()).contains("the first call of 'f' failed", "undefined symbol 'missing'");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            return *(volatile int *)8;  | 139
            volatile int z = 0, n = 7; return n / z; | 136
            __builtin_trap();           | 132
            int raise(int); return raise(11); | 139
            """)
    void faultEndsTheProgramAsItWouldNatively(String body, int status) {
        Outcome outcome = lazily("int f(void); int main(void) { return f(); }", "int f(void) { " + body + " }");
        assertThat(outcome.status()).isEqualTo(status);
        assertThat(outcome.out() + outcome.err()).doesNotContain("Java");
    }

    @Test
    void signalHandlerOnASmallStackFindsItsCalleesLinked() {
        Outcome outcome = lazily("""
                #include <signal.h>
                int f(void);
                static int result;
                static char stack[16384];
                static void handle(int number) { result = f(); }
                int main(void) {
                    sigaltstack(&(stack_t){stack, 0, sizeof stack}, 0);
                    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, 0);
                    raise(SIGUSR1);
                    return result;
                }""", "int f(void) { return 17; }");
        assertThat(outcome.status()).isEqualTo(17);
    }

    /** The pause outlasts any thread that merely lingers, so the link would have to start another. */
    @Test
    void blockedSignalStaysPendingAfterALinkOnTwoCores() {
        shop.c("main", """
                #include <signal.h>
                #include <unistd.h>
                int f(void);
                int main(void) {
                    sigset_t set;
                    usleep(200000);
                    int result = f(), number;
                    sigemptyset(&set);
                    sigaddset(&set, SIGUSR1);
                    sigprocmask(SIG_BLOCK, &set, 0);
                    kill(getpid(), SIGUSR1);
                    sigwait(&set, &number);
                    return result;
                }""");
        shop.c("other", "extern int value; int f(void) { return value; }");
        shop.c("large", "int value = 17; void pad(void) { __asm__(\".skip 200000\"); }");
        assertThat(shop.tenon("run --lazy main.o other.o large.o").status()).isEqualTo(17);
    }

    @Test
    void constructorMayWaitForAThreadThatMakesAFirstCall() {
        Outcome outcome = lazily("""
                #include <pthread.h>
                void *f(void *);
                int shared = 9;
                static void *result;
                __attribute__((constructor)) static void start(void) { pthread_t t; pthread_create(&t, 0, f, 0); pthread_join(t, &result); }
                int main(void) { return (long)result; }""", "extern int shared; void *f(void *x) { return (void *)(long)shared; }");
        assertThat(outcome.status()).isEqualTo(9);
    }

    @Test
    void programOverLibcryptoLinksFarFewerMembers() {
        Path source = Workshop.ROOT.resolve("tests/corpus/libs/libcrypto-assembly-and-init");
        Map<String, String> environment =
                Map.of("src", source.toString(), "CC", "gcc", "CFLAGS", "-O2", "TENON", Toolbox.TENON);
        String counts = shop.run(environment, List.of("sh", "-ec", """
                        . "$src/case"; build
                        for lazy in '' --lazy; do "$TENON" run -vv $lazy $link 2>&1 | grep -o 'libcrypto.a([^)]*)' | sort -u | wc -l; done""")).output();
        List<Integer> members = counts.lines().map(Integer::valueOf).toList();
        assertThat(members.getLast()).isBetween(20, members.getFirst() / 2);
    }
}
