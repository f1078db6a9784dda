package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.Unit;
import java.io.IOException;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Thread-locals and keys of code that comes and goes, on a thread that stays. */
class PooledThreadsTest extends SessionFixture {
    /** Each tells the hook of a value with 1, and of its end with -1 if that comes on the right thread. */
    private static final String THREAD_LOCAL = """
            #include <pthread.h>
            struct Value { pthread_t owner = pthread_self(); Value() { hook(1); } ~Value() { hook(owner == pthread_self() ? -1 : 0); } };
            static thread_local Value value, array[1];
            API int touch() { return value.owner == array[0].owner; }
            """;

    private static final String KEY = """
            #include <pthread.h>
            static pthread_key_t key, plain;
            static void destroy(void *owner) { hook((pthread_t)owner == pthread_self() ? -1 : 0); }
            AT_START(if (pthread_key_create(&key, destroy) || pthread_key_create(&plain, 0)) key = -1)
            API int touch() { hook(1); return pthread_setspecific(key, (void *)pthread_self()) == 0; }
            """;

    private static final String C11_KEY = """
            #include <threads.h>
            static tss_t key;
            AT_START(tss_create(&key, [](void *) { hook(-1); }))
            API int touch() { hook(1); return tss_set(key, &key) == thrd_success; }
            """;

    private final ExecutorService pool = Executors.newSingleThreadExecutor();

    @AfterEach
    void endPool() {
        pool.close();
    }

    private int onPool(Library linked, String function) {
        return join(pool.submit(() -> callInt(linked, function)));
    }

    private Path build(String name, String source, String form) {
        Path object = cxx(name, source, form.equals("pie") ? "-fPIE" : "-fPIC");
        return form.equals("bytes") || form.equals("file") ? shared("lib" + name + ".so", object) : object;
    }

    private Library link(Path file, String form) {
        Library linked = newLibrary("passing");
        var _ = form.equals("bytes") ? linked.add("libpassing.so", bytes(file)) : linked.add(file);
        return linked;
    }

    /** There are 1,024 keys, and each round of the second source takes two. */
    @ParameterizedTest
    @CsvSource({
        "0,pic,60",
        "0,pie,120",
        "0,bytes,60",
        "0,file,60",
        "1,pic,600",
        "1,bytes,600",
        "1,file,60",
        "2,pic,9",
        "2,bytes,9"
    })
    void valuesAreDestroyedOnTheirThreadAndTheCodeGoes(int kind, String form, int rounds) throws IOException {
        Path file = build("passing", List.of(THREAD_LOCAL, KEY, C11_KEY).get(kind), form);
        AtomicInteger values = new AtomicInteger();
        hook = values::addAndGet;
        int mappings = 0;
        for (int round = 0; round < rounds; round++) {
            try (Library linked = link(file, form)) {
                assertThat(List.of(onPool(linked, "touch"), callInt(linked, "touch")))
                        .containsOnly(1);
            }
            assertThat(values).as("those of the pool's last round").hasValue(kind == 0 ? 2 : 1);
            mappings = round == 4 ? Mappings.ofMemoryFiles().size() : mappings;
        }
        assertThat(Mappings.ofMemoryFiles()).hasSizeLessThan(mappings + 12);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pic", "bytes"})
    void staticObjectsOutliveTheThreadLocalsThatUseThem(String form) {
        Path file = build("tallies", """
                #include <set>
                static struct All : std::set<void *> { ~All() { note(empty() ? "statics" : "too early"); } } all;
                static thread_local struct Tally { Tally() { all.insert(this); } ~Tally() { all.erase(this); note("tally"); } } tally;
                API int touch() { return all.count(&tally); }
                """, form);
        try (Library first = link(file, form)) {
            assertThat(onPool(first, "touch")).isOne();
        }
        assertThat(notes).isEmpty();
        try (Library second = link(file, form)) {
            assertThat(onPool(second, "touch")).isOne();
        }
        assertThat(notes).containsExactly("tally", "statics");
    }

    @ParameterizedTest
    @ValueSource(strings = {"pic", "pie", "bytes"})
    void inlineVariableOutlivesTheUnitThatFirstUsedIt(String form) {
        String header = """
                struct Shared { int uses = 0; Shared() { hook(0); } ~Shared() { note("shared"); } };
                inline thread_local Shared shared;
                """;
        library.add(build("stays", header + "API int stays() { return ++shared.uses; }", form));
        library.initialize();
        try (Unit _ = library.add(build("goes", header + "API int goes() { return ++shared.uses; }", form))) {
            assertThat(List.of(onPool(library, "goes"), callInt(library, "goes")))
                    .containsOnly(1);
        }
        library.add(cxx("later", THREAD_LOCAL, "-fPIC"));
        assertThat(onPool(library, "touch")).isOne();
        assertThat(List.of(onPool(library, "stays"), callInt(library, "stays"))).containsOnly(2);
        assertThat(notes).isEmpty();
    }

    @Test
    void keyStaysWithItsVariable() {
        library.add(c("stays", """
                #include <pthread.h>
                pthread_key_t key;
                int stays(void) { return pthread_setspecific(key, &key) == 0; }
                """, "-fPIC"));
        try (Unit _ = library.add(c(
                "goes",
                "#include <pthread.h>\nextern pthread_key_t key; int goes(void) { return pthread_key_create(&key, 0); }",
                "-fPIC"))) {
            assertThat(callInt(library, "goes")).isZero();
        }
        assertThat(callInt(library, "stays")).isOne();
    }

    @Test
    void deletingAKeyLeavesItsValuesToTheCode() {
        try (Library linked =
                link(build("tidy", KEY + "AT_EXIT(pthread_key_delete(key); note(\"stopped\"))", "pic"), "pic")) {
            assertThat(onPool(linked, "touch")).isOne();
            hook = _ -> notes.add("destroyed") ? 0 : 1;
        }
        pool.close();
        assertThat(notes).containsExactly("stopped");
    }

    @Test
    @OwnJvm
    void destructorOfAKeyMayBeTheFirstToCallLazyCode() throws Exception {
        try (Library linked = newLibrary("lazy")) {
            linked.add(c("keyed", """
                    #include <pthread.h>
                    void first(void *);
                    int touch(void) { pthread_key_t key; return pthread_key_create(&key, first) + pthread_setspecific(key, "late"); }
                    """, "-fPIC"));
            linked.add(c("first", "void second(void *); void first(void *text) { second(text); }"), InputOption.LAZY);
            linked.add(c("second", "void second(void *text) { note(text); }"), InputOption.LAZY);
            assertThat(onPool(linked, "touch")).isZero();
        }
        pool.close();
        Deployment.await("the destructor", () -> notes.equals(List.of("late")));
    }

    @ParameterizedTest
    @ValueSource(strings = {"x86_64-apple-macos11", "x86_64-pc-windows-msvc", "x86_64-w64-mingw32"})
    void otherFormatsCatchUpToo(String target) {
        byte[] object = bytes(shop.compile("clang++-22", "foreign.cpp", """
                extern "C" int destroyed;
                static thread_local struct Value { int n = 1; ~Value() { destroyed += n; } } value;
                extern "C" int touch() { return value.n; }
                """, "--target=" + target, "-fno-exceptions"));
        MemorySegment destroyed = shared.allocate(ValueLayout.JAVA_INT);
        for (int round = 0; round < 5; round++) {
            try (Library linked = newLibrary("foreign")) {
                linked.add(object);
                linked.define("destroyed", destroyed);
                MethodHandle touch = linked.downcall(linked.findOrThrow("touch"), FunctionDescriptor.ofVoid());
                join(pool.submit(MethodHandleProxies.asInterfaceInstance(Runnable.class, touch)));
                // Microsoft's code also makes them for the thread that starts it.
                assertThat(destroyed.get(ValueLayout.JAVA_INT, 0))
                        .isEqualTo(target.endsWith("msvc") ? 2 * round : round);
            }
        }
    }

    /** The blocks add up to twelve times what a process has. */
    @Test
    @OwnJvm
    void staticTlsIsUsedAgainInAnyOrderAndGivenBack() {
        List<byte[]> inputs = new ArrayList<>();
        int widest = System.getProperty("os.arch").equals("aarch64") ? 16 : 64;
        for (String shape : List.of("-DSIZE=3 -DALIGN=1", "-DSIZE=40 -DALIGN=" + widest, "-DSIZE=150 -DALIGN=8")) {
            Path object = c("block", """
                    static __thread _Alignas(ALIGN) volatile char block[SIZE] __attribute__((tls_model("initial-exec"))) = {7};
                    int use(void) { return block[0]++ + block[SIZE - 1]++ + (long)block % ALIGN; }
                    """, ("-fPIC " + shape).split(" "));
            inputs.addAll(List.of(bytes(object), bytes(shared("libblock.so", object))));
        }
        Random random = new Random(19);
        List<Library> open = new ArrayList<>();
        for (int round = 0; round < 300; round++) {
            Library linked = newLibrary("block");
            linked.add(inputs.get(random.nextInt(inputs.size())));
            assertThat(List.of(callInt(linked, "use"), onPool(linked, "use"))).containsOnly(7);
            assertThat(join(Threads.start(() -> callInt(linked, "use")))).isEqualTo(7);
            open.add(linked);
            while (open.size() > random.nextInt(2, 6)) {
                try (Library closing = open.remove(random.nextInt(open.size()))) {
                    assertThat(List.of(callInt(closing, "use"), onPool(closing, "use")))
                            .containsOnly(9);
                }
            }
        }
        open.forEach(Library::close);
        pool.close();
        Path large = c(
                "large", "__thread char all[1400]; char *f(void) { return all; }", "-fPIC", "-ftls-model=initial-exec");
        System.load(shared("liblarge.so", large).toString());
    }
}
