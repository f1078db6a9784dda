package dev.tenon.tests.api;

import static dev.tenon.core.Problem.Kind.ALREADY_BOUND;
import static dev.tenon.core.Problem.Kind.UNDEFINED_SYMBOL;
import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResolutionTest extends SessionFixture {
    private Path caller() {
        return c("caller", "int value(void); int run(void) { return value(); }");
    }

    private Path value(int value) {
        return c("value" + value, "int value(void) { return " + value + "; }");
    }

    private Library libraryOf(Path object) {
        Library other = newLibrary(object.getFileName().toString());
        other.add(object);
        return other;
    }

    private Path weakCaller() {
        return c("caller", "__attribute__((weak)) int value(void); int run(void) { return value ? value() : -1; }");
    }

    @Test
    void ownDefinitionComesBeforeThatOfAnotherLibrary() {
        library.linkAgainst(libraryOf(value(1)));
        library.add(caller());
        library.add(shop.archive("libown.a", value(2)));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void librariesAreSearchedInTheOrderGiven() {
        Library older = libraryOf(value(1));
        library.linkAgainst(libraryOf(value(2)));
        library.linkAgainst(older);
        library.add(caller());
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void linkAgainstIsNotTransitive() {
        Library middle = newLibrary("middle");
        middle.linkAgainst(libraryOf(value(1)));
        library.linkAgainst(middle);
        library.add(caller());
        assertFails(UNDEFINED_SYMBOL, () -> library.find("run"));
    }

    @Test
    void hiddenNameStaysInItsLibrary() {
        library.linkAgainst(
                libraryOf(c("hidden", "__attribute__((visibility(\"hidden\"))) int value(void) { return 1; }")));
        library.add(caller());
        assertFails(UNDEFINED_SYMBOL, () -> library.find("run"));
    }

    @Test
    void anyLookupComesBeforeTheCRuntime() {
        MemorySegment fake = Upcalls.ofInt(session, _ -> -5, Throwable::printStackTrace);
        library.linkAgainst(name -> name.equals("getpid") ? Optional.of(fake) : Optional.empty());
        library.add(c("a", "int getpid(void); int run(void) { return getpid(); }"));
        assertThat(callInt(library, "run")).isEqualTo(-5);
    }

    @Test
    void lookupThatThrowsFailsTheLinkUntilItAnswers() {
        Library other = libraryOf(value(3));
        AtomicBoolean broken = new AtomicBoolean(true);
        RuntimeException cause = new UnsupportedOperationException("not yet");
        library.linkAgainst(name -> {
            if (broken.get()) {
                throw cause;
            }
            return other.find(name);
        });
        library.add(caller());
        assertThatThrownBy(() -> library.find("run"))
                .isInstanceOf(LinkException.class)
                .cause()
                .isSameAs(cause);
        broken.set(false);
        assertThat(callInt(library, "run")).isEqualTo(3);
    }

    @Test
    @InProcess("two sessions in one process")
    void libraryOfAnotherSessionIsALookup() {
        try (Session second = Session.open()) {
            Library other = second.newLibrary("other");
            other.add(value(4));
            library.linkAgainst(other);
            library.add(caller());
            assertThat(callInt(library, "run")).isEqualTo(4);
            library.close();
        }
    }

    @Test
    void librariesHaveTheirOwnCopiesOfOneObject() {
        Path counter = c("counter", "static int count; int next(void) { return ++count; }");
        Library other = libraryOf(counter);
        library.add(counter);
        assertThat(List.of(callInt(library, "next"), callInt(library, "next"), callInt(other, "next")))
                .containsExactly(1, 2, 1);
    }

    @Test
    void referenceTakesTheFirstArchiveAfterItsReferrer() {
        library.add(shop.archive("libbefore.a", value(1)));
        library.add(caller());
        library.add(shop.archive("libafter.a", value(2)));
        assertThat(callInt(library, "run")).isEqualTo(2);
    }

    @Test
    void referenceLooksBackWhereGnuLdWouldFail() {
        library.add(shop.archive("libbefore.a", value(1)));
        library.add(caller());
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void weakReferencePullsInAnObject() {
        library.add(weakCaller());
        library.add(value(1));
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void weakReferenceLeavesAMemberAlone() {
        library.add(weakCaller());
        library.add(shop.archive("libvalue.a", value(1)));
        assertThat(callInt(library, "run")).isEqualTo(-1);
    }

    @Test
    void cRuntimeHasLibmAndTheCompilersHelpers() {
        library.add(c("a", """
                #include <math.h>
                volatile double eight = 8;
                volatile __int128 big = (__int128)6 << 70, small = (__int128)1 << 70;
                int run(void) { return cbrt(eight) * 10 + (int)(big / small); }
                """));
        assertThat(callInt(library, "run")).isEqualTo(26);
    }

    @Test
    void minimalRuntimeLacksLibm() {
        Library minimal = newLibrary("minimal", LibraryOption.MINIMAL_C_RUNTIME);
        minimal.add(c("a", "double cbrt(double); int run(int x) { return cbrt(x); }"));
        assertThat(assertFails(UNDEFINED_SYMBOL, () -> minimal.find("run"))).hasMessageContaining("cbrt");
        minimal.addLibrary("m");
        assertThat(callInt(minimal.findOrThrow("run"), 8)).isEqualTo(2);
    }

    @Test
    @InProcess("its C library")
    void libraryWithoutTheCRuntimeStillStartsAndStops() {
        Library bare = newLibrary("bare", LibraryOption.NO_C_RUNTIME);
        bare.add(c("a", "ANNOUNCE(\"a\") int getpid(void); int run(void) { return getpid(); }"));
        assertThat(assertFails(UNDEFINED_SYMBOL, () -> bare.find("run"))).hasMessageContaining("getpid");
        bare.linkAgainst(Linker.nativeLinker().defaultLookup());
        assertThat((long) callInt(bare, "run"))
                .isEqualTo(ProcessHandle.current().pid());
        bare.close();
        assertThat(notes).containsExactly("+a", "-a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"JNI_GetCreatedJavaVMs", "JVM_CurrentTimeMillis", "JLI_Launch", "inflate"})
    void exportsOfTheJvmAreNotFound(String name) {
        library.add(c("a", "void " + name + "(void); void *pointer = " + name + ";"));
        assertFails(UNDEFINED_SYMBOL, () -> library.find("pointer"));
    }

    @Test
    void strongDefinitionReplacesAWeakOneThatIsNotLinked() {
        library.add(c("weak", "__attribute__((weak)) int value(void) { return 0; }"));
        library.add(value(1));
        assertThat(callInt(library, "value")).isEqualTo(1);
    }

    @Test
    void strongDefinitionCannotReplaceAWeakOneThatIsLinked() {
        library.add(c("weak", "__attribute__((weak)) int value(void) { return 0; }"));
        library.initialize();
        assertThat(assertFails(ALREADY_BOUND, () -> library.add(value(1))))
                .hasMessageContainingAll("weak.o", "value1.o");
        assertThat(callInt(library, "value")).isZero();
    }

    @Test
    void weakReferenceThatWasLeftNullIsFinalUntilItsUnitCloses() {
        Unit caller = library.add(weakCaller());
        assertThat(callInt(library, "run")).isEqualTo(-1);
        Path late = value(1);
        assertThat(assertFails(ALREADY_BOUND, () -> library.add(late))).hasMessageContainingAll("caller.o", "value1.o");
        assertFails(ALREADY_BOUND, () -> library.linkAgainst(libraryOf(late)));
        caller.close();
        library.add(late);
        library.add(weakCaller());
        assertThat(callInt(library, "run")).isEqualTo(1);
    }

    @Test
    void bindingToTheCRuntimeIsFinal() {
        library.add(c("a", "int getpid(void); int run(void) { return getpid(); }"));
        library.initialize();
        Path own = c("own", "int getpid(void) { return 1; }");
        assertThat(assertFails(ALREADY_BOUND, () -> library.add(own))).hasMessageContainingAll("getpid", "own.o");
        assertFails(ALREADY_BOUND, () -> library.add(shop.archive("libown.a", own)));
        assertFails(ALREADY_BOUND, () -> library.define("getpid", MemorySegment.ofAddress(8)));
        assertThat(library.find("getpid")).isEmpty();
    }

    @Test
    void earlierLibraryCannotTakeOverABindingToALaterOne() {
        Library first = newLibrary("first");
        library.linkAgainst(first);
        library.linkAgainst(libraryOf(value(2)));
        library.add(caller());
        assertThat(callInt(library, "run")).isEqualTo(2);
        assertThat(assertFails(ALREADY_BOUND, () -> first.add(value(1))))
                .hasMessageContainingAll("value1.o", "value2.o");
    }
}
