package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.support.Calls;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntUnaryOperator;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test a session and a library. Code that is compiled here can call {@code note}, which adds to {@link
 * #notes}, and {@code hook}, which runs {@link #hook}.
 */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class SessionFixture {
    private static final String PRELUDE = """
            #ifdef __cplusplus
            #define API extern "C"
            #else
            #define API
            #endif
            API void note(const char *);
            API int hook(int);
            #define AT_START(code) __attribute__((constructor)) static void at_start(void) { code; }
            #define AT_EXIT(code) __attribute__((destructor)) static void at_exit(void) { code; }
            #define ANNOUNCE(name) AT_START(note("+" name)) AT_EXIT(note("-" name))
            """;

    final List<String> notes = new CopyOnWriteArrayList<>();
    private final List<Throwable> thrownInUpcalls = new CopyOnWriteArrayList<>();

    volatile IntUnaryOperator hook = argument -> argument;
    Workshop shop;
    Session session;
    Library library;

    /** Memory that the code sees too. It is never closed, since a thread may use it after the session has been. */
    Arena shared;

    private Map<String, MemorySegment> upcalls;

    @BeforeEach
    final void openSession(@TempDir Path folder) {
        shop = new Workshop(folder);
        session = configure(Session.builder().isolated(Calls.ISOLATED)).open();
        Calls.routeThrough(session);
        shared = Calls.ISOLATED ? session.newArena() : Arena.global();
        upcalls = Map.of(
                "note", Upcalls.ofText(session, notes::add, thrownInUpcalls::add),
                "hook", Upcalls.ofInt(session, argument -> hook.applyAsInt(argument), thrownInUpcalls::add));
        library = newLibrary("main");
    }

    @AfterEach
    final void closeSession() throws InterruptedException {
        int before = thrownInUpcalls.size();
        assertThat(session.closeWhenIdle(Duration.ofSeconds(10))).isTrue();
        // An executor's thread that is just ending may be in an upcall, which the close does not wait for.
        boolean mayBeCutOff = Calls.ISOLATED && before == 0;
        assertThat(thrownInUpcalls)
                .allMatch(thrown -> mayBeCutOff && "the session is closed".equals(thrown.getMessage()));
    }

    Session.Builder configure(Session.Builder builder) {
        return builder;
    }

    final Library newLibrary(String name, LibraryOption... options) {
        Library created = session.newLibrary(name, options);
        created.linkAgainst(wanted -> Optional.ofNullable(upcalls.get(wanted)));
        return created;
    }

    final Path c(String name, String source, String... flags) {
        return shop.c(name, PRELUDE + source, flags);
    }

    final Path cxx(String name, String source, String... flags) {
        return shop.cxx(name, PRELUDE + source, flags);
    }

    /** Links an object that was compiled with -fPIC into a shared library. */
    final Path shared(String name, Path object) {
        shop.shell("g++ -shared -Wl,--as-needed -o " + name + " " + object).output();
        return shop.path(name);
    }

    /** Puts a file into a new jar, and returns the entry's URL. */
    final URL inJar(Path file) throws IOException {
        Path jar = shop.path(file.getFileName() + ".jar");
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new JarEntry("native/" + file.getFileName()));
            Files.copy(file, out);
        }
        return URI.create("jar:" + jar.toUri() + "!/native/" + file.getFileName())
                .toURL();
    }

    /** A copy of a variable, which may be in an executor. */
    final MemorySegment contents(MemorySegment variable) {
        return contents(variable, variable.byteSize());
    }

    final MemorySegment contents(MemorySegment variable, long size) {
        MemorySegment copy = Arena.ofAuto().allocate(size, Long.BYTES);
        session.copy(variable, copy, copy.byteSize());
        return copy;
    }

    final void store(MemorySegment variable, long value) {
        session.copy(MemorySegment.ofArray(new long[] {value}), variable, Long.BYTES);
    }

    static byte[] bytes(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Asserts that the action fails with problems of just this kind. */
    static LinkException assertFails(Problem.Kind kind, ThrowingCallable action) {
        LinkException failure = catchThrowableOfType(LinkException.class, action);
        assertThat(failure).as("a LinkException of kind %s", kind).isNotNull();
        assertThat(failure.problems())
                .as(failure.getMessage())
                .extracting(Problem::kind)
                .containsOnly(kind);
        return failure;
    }
}
