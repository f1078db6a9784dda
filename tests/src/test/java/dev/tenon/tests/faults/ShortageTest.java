package dev.tenon.tests.faults;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.core.spi.Platform;
import dev.tenon.tests.faults.Limits.Limit;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.lang.foreign.Linker;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the system refuses is an error that names the cause, leaves nothing behind, and can be tried again. */
class ShortageTest {
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static Workshop shop;

    @BeforeAll
    static void buildInputs(@TempDir Path folder) {
        shop = new Workshop(folder);
        Limits.build(shop);
        shop.c("base", "int base(void) { return 1; }", "-fPIC");
        shop.archive("libbig.a", shop.c("big", "char bulk[12 << 20] = {2}; int member(void) { return bulk[0]; }"));
        shop.cxx("user", """
                extern "C" int base(), member();
                static thread_local volatile __int128 eight = 8, two = 2;
                static struct Start { Start() { base(); } } start;
                extern "C" int run() { try { throw base() + member(); } catch (int sum) { return sum + eight / two; } }
                """, "-fPIC");
        shop.compile("clang-22", "ir.c", "int compiled(void) { return 8; }", "-flto");
        shop.shell("gcc -shared base.o -o libbase.so").output();
    }

    /** The JVM takes beforehand all the executable memory, and all the room for malloc, that it will itself need. */
    private static Outcome frugalJava(Class<?> main, String argument) {
        List<String> command = new ArrayList<>(List.of(JAVA, "--enable-native-access=ALL-UNNAMED", "-Xlog:disable"));
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));
        command.addAll(List.of("-XX:InitialCodeCacheSize=32m", "-XX:ReservedCodeCacheSize=32m"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName(), argument));
        return shop.run(
                Map.of("MALLOC_ARENA_MAX", "1", "MALLOC_MMAP_MAX_", "0", "MALLOC_TOP_PAD_", "268435456"), command);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DESCRIPTORS          | Too many open files
            ADDRESS_SPACE        | no address space is left
            NO_EXECUTABLE_MEMORY | executable memory is denied
            """)
    void everyStepIsRefusedUntilThereIsRoom(Limit limit, String cause) {
        assertThat(frugalJava(Starved.class, limit.name()).output().split("\0"))
                .hasSizeGreaterThan(1)
                .allSatisfy(message -> assertThat(message).contains(cause));
    }

    /** Gives each step more and more room, in a JVM in which Tenon has never done that step. Prints the errors. */
    static final class Starved {
        private static final Limits LIMITS = new Limits();

        private Starved() {}

        public static void main(String[] arguments) throws Exception {
            Limit limit = Limit.valueOf(arguments[0]);
            // What the JDK cannot open at its first attempt, it does without for good.
            assertThat(ClassLoader.getSystemResource("in none of the jars")).isNull();
            assertThat(Linker.nativeLinker().defaultLookup().find("malloc")).isPresent();
            List<Session> sessions = new ArrayList<>();
            starve(limit, () -> sessions.add(Session.open()));
            try (Session session = sessions.getFirst()) {
                Library plain = session.newLibrary("plain");
                starve(limit, () -> plain.add(Path.of("base.o")));
                starve(limit, () -> plain.findOrThrow("base"));
                Library library = session.newLibrary("starved");
                for (String file : List.of("user.o", "libbig.a", "libbase.so")) {
                    starve(limit, () -> library.add(Path.of(file)));
                }
                starve(limit, () -> library.findOrThrow("member"));
                starve(limit, () -> library.findOrThrow("run"));
                assertThat(callInt(library, "run")).isEqualTo(7);
                if (limit == Limit.DESCRIPTORS) { // The compiler's process would inherit the others.
                    starve(limit, () -> library.add(Path.of("ir.o")));
                    starve(limit, () -> library.findOrThrow("compiled"));
                    assertThat(callInt(library, "compiled")).isEqualTo(8);
                }
            }
            Leftovers.assertNone();
        }

        private static void starve(Limit limit, Runnable step) throws Exception {
            for (int room = 0; room < 100; room++) {
                String error =
                        errorOf(limit == Limit.NO_EXECUTABLE_MEMORY && room > 0 ? Limit.NONE : limit, room, step);
                if (error.isEmpty()) {
                    return;
                }
                System.out.print(error + "\0");
            }
            throw new AssertionError("no room is enough");
        }

        static String errorOf(Limit limit, int room, Runnable step) throws Exception {
            FutureTask<String> attempt = new FutureTask<>(() -> {
                LIMITS.apply(limit, room);
                try {
                    step.run();
                    return "";
                } catch (LinkException e) {
                    return e.getMessage();
                } finally {
                    LIMITS.apply(Limit.NONE, 0);
                }
            });
            Thread.ofPlatform().start(attempt);
            return attempt.get();
        }
    }

    @Test
    void sessionThatFailsToOpenEndsItsExecutor() {
        shop.shell("mkdir -p broken/META-INF/services; echo Absent >broken/META-INF/services/"
                        + Platform.class.getName())
                .output();
        String classPath = System.getProperty("java.class.path") + ":broken";
        shop.run(
                        Map.of(),
                        List.of(JAVA, "--enable-native-access=ALL-UNNAMED", "-cp", classPath, Unopened.class.getName()))
                .output();
    }

    static final class Unopened {
        private Unopened() {}

        public static void main(String[] arguments) throws Exception {
            assertThatThrownBy(Session.builder().isolated(true)::open).hasMessageContaining("Absent");
            Leftovers.assertNone();
        }
    }

    @Test
    void jdkThatCouldNotLoadItsOwnLibraryIsAnErrorToo() {
        assertThat(frugalJava(Early.class, "").output())
                .contains("the JVM cannot reach the C library", "executable memory");
    }

    static final class Early {
        private Early() {}

        public static void main(String[] arguments) throws Exception {
            System.out.print(Starved.errorOf(Limit.NO_EXECUTABLE_MEMORY, 0, () -> {
                try (Session session = Session.open()) {
                    Library library = session.newLibrary("early");
                    library.add(Path.of("base.o"));
                    library.initialize();
                }
            }));
        }
    }

    @Test
    void cacheThatIsFullOrReadOnlyIsOneWarningAndKeepsNoDraft() {
        Outcome outcome = shop.java(List.of(), CacheUser.class);
        assertThat(outcome.output()).isEqualTo("1");
        assertThat(outcome.err().lines().filter(line -> line.contains("cannot write to the compile cache")))
                .satisfiesExactly(
                        line -> assertThat(line).endsWith("FULL_DISK: No space left on device"),
                        line -> assertThat(line).endsWith("READ_ONLY_DISK: Read-only file system"));
    }

    static final class CacheUser {
        private CacheUser() {}

        public static void main(String[] arguments) throws Exception {
            compile(Limit.NONE);
            for (Limit limit : List.of(Limit.FULL_DISK, Limit.READ_ONLY_DISK)) {
                assertThat(Starved.errorOf(limit, 0, () -> compile(limit))).isEmpty();
                assertThat(Path.of(limit.name())).isEmptyDirectory();
            }
            System.out.print(Path.of("NONE").toFile().list().length);
            Leftovers.assertNone();
        }

        private static void compile(Limit limit) {
            Session.Builder builder = Session.builder().compileInProcess(true);
            try (Session session = builder.cache(Path.of(limit.name()), 1 << 20).open()) {
                for (String name : List.of("first", "second")) {
                    Library library = session.newLibrary(name);
                    library.add(Path.of("ir.o"));
                    assertThat(callInt(library, "compiled")).isEqualTo(8);
                }
            }
        }
    }

    @Test
    void commandWarnsOfACacheThatCannotBeMadeAndGoesOn() {
        List<String> command =
                List.of(Workshop.IMAGE.resolve("bin/tenon").toString(), "compile", "ir.o", "-o", "made.o");
        String warning = "tenon: warning: cannot write to the compile cache " + shop.path("base.o/cache");
        assertThat(shop.run(Map.of("TENON_CACHE", "base.o/cache"), command))
                .isEqualTo(new Outcome(0, "", warning + ": Not a directory\n"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"java.base", "dev.tenon.host"})
    void withoutNativeAccessNoSessionOpensAndInputsCanStillBeRead(String enabled) {

        String modules = "-p '%s' --add-modules dev.tenon.core".formatted(Workshop.IMAGE.resolveSibling("jars"));
        assertThat(shop.shell("'%s' --illegal-native-access=deny --enable-native-access=%s %s -cp '%s' '%s'"
                                .formatted(
                                        JAVA,
                                        enabled,
                                        modules,
                                        System.getProperty("java.class.path"),
                                        Denied.class.getName()))
                        .output())
                .isEqualTo("base");
    }

    static final class Denied {
        private Denied() {}

        public static void main(String[] arguments) {
            for (int attempt = 0; attempt < 2; attempt++) {
                assertThatThrownBy(Session::open)
                        .isInstanceOf(LinkException.class)
                        .hasMessageContainingAll("native access is not enabled", "dev.tenon.host,dev.tenon.stubs");
            }
            System.out.print(
                    Inspection.of(Path.of("base.o")).symbols().getFirst().name());
        }
    }
}
