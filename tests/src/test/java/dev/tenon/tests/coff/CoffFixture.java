package dev.tenon.tests.coff;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** The base of tests that compile for Windows. Their code can call {@code note}, which adds to {@link #notes}. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class CoffFixture extends Toolbox {
    public static final String MSVC = "--target=x86_64-pc-windows-msvc";
    public static final String MINGW = "--target=x86_64-w64-windows-gnu";
    static final FunctionDescriptor INT_OF_INT = FunctionDescriptor.of(JAVA_INT, JAVA_INT);

    private static final String PRELUDE = """
            #ifndef __ASSEMBLER__
            #ifdef __cplusplus
            #define API extern "C"
            #else
            #define API
            #endif
            API void note(int);
            #define ANNOUNCE(number) __attribute__((constructor)) static void announce(void) { note(number); }
            #endif
            """;

    final List<Integer> notes = new CopyOnWriteArrayList<>();
    final List<Throwable> thrownInUpcalls = new CopyOnWriteArrayList<>();
    Session session;

    @BeforeEach
    final void openSession() {
        session = Session.open();
    }

    @AfterEach
    final void closeSession() throws InterruptedException {
        assertThat(session.closeWhenIdle(Duration.ofSeconds(10))).isTrue();
        assertThat(thrownInUpcalls).isEmpty();
    }

    /** Compiles a source, whose ending tells its language, to an object of the same name. A later target wins. */
    final Path coff(String file, String source, String... flags) {
        List<String> all = new ArrayList<>(List.of(MSVC));
        all.addAll(List.of(flags));
        return shop.compile("clang-22", file, PRELUDE + source, all.toArray(new String[0]));
    }

    static String directives(String text) {
        return "#pragma comment(linker, \"" + text + "\")\n";
    }

    final Path lib(String name, String members) {
        sh("llvm-lib-22 '/out:" + name + "' " + members);
        return shop.path(name);
    }

    /** A library of these inputs, which searches the test's folder. */
    final Library library(Path... inputs) {
        Library library = session.newLibrary("test", LibraryOption.searchPath(List.of(shop.path(""))));
        for (Path input : inputs) {
            library.add(input);
        }
        try {
            var note = MethodHandles.lookup()
                    .findVirtual(CoffFixture.class, "note", MethodType.methodType(void.class, int.class));
            library.define(
                    "note",
                    library.upcall(note.bindTo(this), FunctionDescriptor.ofVoid(JAVA_INT), thrownInUpcalls::add));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("note", e);
        }
        return library;
    }

    final void note(int number) {
        notes.add(number);
    }

    static int call(Library library, String name) {
        return call(library, name, 0);
    }

    static int call(Library library, String name, int argument) {
        try {
            return (int) library.downcall(library.findOrThrow(name), INT_OF_INT).invokeExact(argument);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    /** Asserts that the action fails with problems of just this kind, and returns the messages. */
    static String failureOf(Problem.Kind kind, ThrowingCallable action) {
        LinkException failure = catchThrowableOfType(LinkException.class, action);
        assertThat(failure).as("a LinkException of kind %s", kind).isNotNull();
        assertThat(failure.problems())
                .as(failure.getMessage())
                .extracting(Problem::kind)
                .containsOnly(kind);
        return failure.getMessage();
    }

    final String refusalOf(Problem.Kind kind, Path... inputs) {
        return failureOf(kind, () -> library(inputs).check());
    }
}
