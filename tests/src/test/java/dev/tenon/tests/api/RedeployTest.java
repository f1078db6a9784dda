package dev.tenon.tests.api;

import static dev.tenon.tests.api.Deployment.JNI;
import static dev.tenon.tests.api.Deployment.JNI_FLAGS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.app.RealLibraries;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Applications that have Tenon inside their own class loader, so that none of its Java code outlives them. */
@InProcess("exportTo")
class RedeployTest extends SessionFixture {
    private static final String SAY = """
            #include <dlfcn.h>
            #include <pthread.h>
            #include <stdlib.h>
            #include <string.h>
            static void say(const char *text) { puts(text); fflush(stdout); }
            """;

    private static final List<String> OPTIONS = List.of(
            "-Xcheck:jni",
            "-XX:+UseSerialGC",
            "-Xmx64m",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:-BytecodeVerificationRemote",
            "--add-opens=java.base/java.lang=ALL-UNNAMED");

    private void application(String source) {
        cxx("app", JNI + SAY + source, JNI_FLAGS);
    }

    private List<String> serve(String files, String steps) {
        return shop.java(OPTIONS, Server.class, files, steps).output().lines().toList();
    }

    @Test
    @Timeout(600)
    void twoHundredCyclesCollectEveryLoaderAndLeaveNothing() {
        shop = new Workshop(shop.path(""), 600);
        // Each of these would run out, or show, if a few of the cycles kept it.
        application("""
                static __thread char scarce[256] __attribute__((tls_model("initial-exec")));
                static char pages[1 << 20];
                static struct Heap { char *block = (char *)malloc(1 << 20); ~Heap() { free(block); say("stopped"); } } heap;
                API int base();
                API int callback() { return ++scarce[0]; }
                NATIVE(next) {
                    memset(pages, 1, sizeof pages);
                    memset(heap.block, 1, 1 << 20);
                    asm volatile("" : : "r"(pages) : "memory");
                    for (int i = 0; i < 16; i++)
                        if (pthread_key_t key; pthread_key_create(&key, free)) return -1;
                    return dlsym(RTLD_DEFAULT, "callback") == callback ? base() : -2;
                }
                ON_UNLOAD { say("unloaded"); }
                """);
        shared("libbase.so", c("base", "int callback(void); int base(void) { return callback(); }", "-fPIC"));
        shop.archive("libmapped.a", c("large", "const char large[200000] = {1};"));

        assertThat(serve("app.o libbase.so libmapped.a", "cycle"))
                .isEqualTo(Stream.generate(() -> List.of("unloaded", "stopped"))
                        .limit(200)
                        .flatMap(List::stream)
                        .toList());
    }

    @Test
    void twoCopiesOfTenonWorkAtOnceAndGoOneByOne() {
        application("""
                static int count;
                NATIVE(next) { try { throw ++count; } catch (int thrown) { return thrown; } }
                // Tenon's own calls must not come here, though this is in its class loader.
                API int munmap() { abort(); }
                """);
        assertThat(serve(
                        "app.o",
                        "deploy call-all deploy call-all undeploy await-no-thread call-all undeploy await-clean"))
                .containsExactly("1", "2", "1", "3", "2", "3");
    }

    @Test
    void aSharedTenonFreesEachApplicationWhetherOrNotItGoesWithThem() {
        application("""
                AT_EXIT(say("stopped"))
                NATIVE(next) { return dlsym(RTLD_DEFAULT, "twice") != nullptr; }
                """);
        String steps = "deploy-shared undeploy await-clean deploy-tenant undeploy await-clean"
                + " deploy-tenant deploy-tenant undeploy-host await-clean";
        assertThat(serve("app.o", steps))
                .containsExactly("1", "stopped", "1", "stopped", "1", "1", "stopped", "stopped");
    }

    @Test
    void aClosedSessionLeavesNothingThatHoldsTenon() {
        application("""
                API int twice(int);
                static struct Static { ~Static() { say(twice(1) == 2 ? "stopped" : "got zero"); } } object;
                API int work() { return dlsym(RTLD_DEFAULT, "work") == work ? twice(4) : -1; }
                """);
        assertThat(serve("app.o", "visit await-clean undeploy")).containsExactly("stopped", "8");
    }

    @Test
    void compilingBitcodeLeavesNothingThatHoldsTenon() {
        shop.compile("clang-22", "app.c", "int Java_dev_tenon_tests_app_Natives_next(void) { return 5; }", "-flto");
        assertThat(serve("app.o", "deploy undeploy await-clean")).containsExactly("5");
    }

    @Test
    void codeStaysForAThreadThatHasItsThreadLocals() {
        application("""
                static thread_local struct Own { int n = 1; ~Own() { say("thread-local"); } } own;
                AT_EXIT(say("stopped"))
                NATIVE(next) { return own.n; }
                """);
        // glibc may still count the ending thread, and then unloads the code along with the next library.
        shared("libnothing.so", c("nothing", "", "-fPIC"));
        assertThat(serve("app.o", "deploy-on-pool undeploy end-pool await-no-thread unload-libnothing await-clean"))
                .containsExactly("1", "pool ends", "thread-local", "stopped");
    }

    @Test
    void codeStaysForAThreadThatRunsInAnyOfItsObjects() {
        c("worker", """
                #include <unistd.h>
                void *work(void *unused) { for (;;) usleep(100); }
                """, "-fPIC");
        application("""
                #include <pthread.h>
                API void *work(void *);
                AT_EXIT(say("stopped"))
                NATIVE(next) { pthread_t id; return pthread_create(&id, 0, work, 0) == 0; }
                """);
        assertThat(serve("app.o worker.o", "deploy undeploy await-no-thread end-pool"))
                .containsExactly("1", "stopped", "pool ends");
    }

    @Test
    void codeStaysForASharedLibraryThatCallsItAndWillNotUnload() {
        application("""
                API void callback() { say("called at exit"); }
                NATIVE(next) { return 1; }
                """);
        c("resident", "void callback(void); AT_EXIT(callback())", "-fPIC");
        shop.shell("gcc -shared -Wl,-z,nodelete -o libresident.so resident.o").output();
        assertThat(serve("app.o libresident.so", "deploy undeploy await-no-thread"))
                .containsExactly("1", "called at exit");
    }

    @ParameterizedTest
    @ValueSource(strings = {"System.exit", "call-all"})
    void destructorsRunAfterTheApplicationsShutdownHooks(String last) {
        application("""
                static int alive = 1;
                AT_EXIT(alive = 0; say(dlsym(RTLD_DEFAULT, "puts") ? "stopped" : "lost"))
                NATIVE(next) { return alive; }
                """);
        assertThat(serve("app.o", "deploy call-at-exit " + last))
                .endsWith("1", "1", "stopped")
                .containsOnlyOnce("stopped");
    }

    @Test
    void destructorsThatMayCallJavaRunWhileItIsThere() {
        application("""
                API int twice(int);
                AT_EXIT(say(twice(2) == 4 ? "stopped" : "got zero"))
                NATIVE(next) { return twice(3); }
                """);
        assertThat(serve("app.o", "deploy-with-upcall System.exit")).containsExactly("6", "stopped");
    }

    @Test
    void aDestructorMayBeTheFirstToCallALazyFunction() {
        application("""
                API const char *late();
                AT_EXIT(say(late()))
                NATIVE(next) { return 1; }
                """);
        c("lazy", "const char *late(void) { return \"stopped\"; }", "-fPIC");
        assertThat(serve("app.o lazy.o", "deploy System.exit")).containsExactly("1", "stopped");
    }

    @Test
    void theAdaptersOfOtherSystemsLeaveNothingThatHoldsTenon() {
        String source = """
                int printf(const char *, ...), fflush(void *), atexit(void (*)(void));
                static _Thread_local int own;
                static void stop(void) { printf("stopped\\n"); fflush(0); }
                int NAME(void) { atexit(stop); return ++own; }
                """;
        shop.compile(
                "clang-22",
                "apple.c",
                source,
                "--target=x86_64-apple-macos11",
                "-DNAME=Java_dev_tenon_tests_app_Natives_next");
        shop.compile("clang-22", "windows.c", source, "--target=x86_64-pc-windows-msvc", "-DNAME=work");
        assertThat(serve("apple.o", "deploy undeploy await-clean")).containsExactly("1", "stopped");
        assertThat(serve("windows.o", "visit undeploy")).containsExactly("stopped", "1");
    }

    @Test
    void publishedJniLibrariesWorkInTwoLoadersWithNoTemporaryFolder() {
        String nowhere = shop.write("a file", "").resolve("tmp").toString();
        Outcome outcome = shop.java(List.of("-Xcheck:jni", "-Djava.io.tmpdir=" + nowhere), TwoApplications.class);
        assertThat(outcome.output()).isEqualTo("one!,three!\ntwo!\nzstd\nzstd\ntwo!\n");
    }

    static final class TwoApplications {
        private TwoApplications() {}

        public static void main(String[] arguments) throws Exception {
            List<Deployment> both = List.of(Deployment.withOwnTenon(), Deployment.withOwnTenon());
            both.forEach(each -> each.call(RealLibraries.class, "export"));
            both.getFirst().call(RealLibraries.class, "insert", "one");
            both.getLast().call(RealLibraries.class, "insert", "two");
            both.getFirst().call(RealLibraries.class, "insert", "three");
            both.forEach(each -> System.out.println(each.call(RealLibraries.class, "words")));
            both.forEach(each -> System.out.println(each.call(RealLibraries.class, "roundTrip", "zstd")));

            int held = Mappings.ofMemoryFiles().size();
            both.getFirst().call(RealLibraries.class, "stop");
            both.getFirst().undeploy();
            Deployment.await(
                    "the first copies to go", () -> Mappings.ofMemoryFiles().size() < held * 2 / 3);
            System.out.println(both.getLast().call(RealLibraries.class, "words"));
        }
    }
}
