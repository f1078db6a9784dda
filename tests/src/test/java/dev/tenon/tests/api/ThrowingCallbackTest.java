package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.join;
import static dev.tenon.tests.api.Threads.start;
import static dev.tenon.tests.support.Calls.callInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.core.spi.LinkListener;
import dev.tenon.core.spi.Platform;
import dev.tenon.core.spi.Plugin;
import dev.tenon.core.spi.PluginContext;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Whatever a callback throws, no lock stays held, and what was asked for can be asked for again. */
class ThrowingCallbackTest extends SessionFixture {
    private enum Callback {
        SET_UP,
        OBJECT_ADDED,
        MEMBER_ADDED,
        UNIT_REMOVED,
        TEAR_DOWN,
        LINKED,
        INITIALIZED,
        FAILED,
        UNLOADED,
        LOOKUP,
        POLICY_FOR_AN_OBJECT,
        POLICY_FOR_A_MEMBER
    }

    @Test
    @OwnJvm
    void operationCanBeRepeatedOnTheSameLibrary() {
        String counted = "extern int counts[2]; AT_START(counts[0]++) AT_EXIT(counts[1]++)\n";
        shop.archive("libinner.a", c("inner", "int inner(void) { return 1; }"));
        shop.archive(
                "libouter.a",
                naming("member", "inner", counted + "int inner(void); int member(void) { return inner() + 10; }"));
        naming("user", "outer", counted + "int member(void); int run(void) { return member() + 100; }");
        c("broken", "int missing(void); int broken(void) { return missing(); }");
        List<String> failures = new ArrayList<>();
        for (Callback callback : Callback.values()) {
            for (Throwable thrown : List.of(
                    new IllegalArgumentException(),
                    new IOException(),
                    new OutOfMemoryError(),
                    new StackOverflowError())) {
                Throwable failure = join(start(() -> catchThrowable(new Story(callback, thrown)::tell)));
                if (failure != null) {
                    failures.add(callback + " throws " + thrown + ": " + failure);
                }
            }
        }
        assertThat(failures).isEmpty();
    }

    private Path naming(String name, String needed, String source) {
        String prelude = """
                #define AT_START(code) __attribute__((constructor)) static void at_start(void) { code; }
                #define AT_EXIT(code) __attribute__((destructor)) static void at_exit(void) { code; }
                #pragma comment(lib, "%s")
                """.formatted(needed);
        return shop.compile("clang-22", name + ".c", prelude + source, "-fPIC");
    }

    /** The life of one library, in which one callback throws once. */
    private final class Story implements Platform, LinkListener, Plugin {
        private final Callback failing;
        private final Throwable thrown;
        private final MemorySegment counts = Arena.global().allocate(JAVA_INT, 2);
        private final AtomicBoolean hasThrown = new AtomicBoolean();
        private Session own;

        Story(Callback failing, Throwable thrown) {
            this.failing = failing;
            this.thrown = thrown;
        }

        void tell() {
            own = Session.builder().platform(this).plugin(this).open();
            Library subject = own.newLibrary(
                    "subject",
                    LibraryOption.searchPath(List.of(shop.path(""))),
                    LibraryOption.dependentLibraries((name, _) -> {
                        reach(name.equals("outer") ? Callback.POLICY_FOR_AN_OBJECT : Callback.POLICY_FOR_A_MEMBER);
                        return Optional.of(name);
                    }));
            subject.linkAgainst(name -> {
                reach(Callback.LOOKUP);
                return Optional.of(counts).filter(_ -> name.equals("counts"));
            });
            Unit user = repeated(() -> subject.add(shop.path("user.o")));
            if (failing == Callback.INITIALIZED) {
                // The units have failed to start, which lasts until they close.
                assertThatThrownBy(() -> subject.find("run")).isNotNull();
                assertNoLockIsHeld();
            } else {
                assertThat(repeated(() -> callInt(subject, "run"))).isEqualTo(111);
            }
            subject.add(shop.path("broken.o"));
            assertThat(repeated(() -> assertFails(Problem.Kind.UNDEFINED_SYMBOL, () -> subject.find("broken"))))
                    .hasMessageContaining("missing");
            repeat(user::close);
            assertThat(subject.find("run")).isEmpty();
            repeat(subject::close);
            assertThat(counts.toArray(JAVA_INT))
                    .as("constructors and destructors")
                    .containsExactly(2, 2);
            own.close();
            assertThat(hasThrown).isTrue();
        }

        private void repeat(Runnable operation) {
            repeated(() -> {
                operation.run();
                return true;
            });
        }

        private <T> T repeated(Supplier<T> operation) {
            boolean hadThrown = hasThrown.get();
            try {
                return operation.get();
            } catch (Throwable failure) {
                if (hadThrown || !hasThrown.get()) {
                    throw failure;
                }
            }
            assertNoLockIsHeld();
            return operation.get();
        }

        private void assertNoLockIsHeld() {
            Future<Integer> elsewhere = start(() -> {
                try (Library other = own.newLibrary("other")) {
                    other.add(shop.path("inner.o"));
                    return callInt(other, "inner");
                }
            });
            assertThat(elsewhere)
                    .succeedsWithin(Duration.ofSeconds(Watchdog.SECONDS / 3))
                    .isEqualTo(1);
        }

        @SuppressWarnings("unchecked") // A callback in another language can throw a checked exception.
        private <T extends Throwable> void reach(Callback callback) throws T {
            if (callback == failing && !hasThrown.getAndSet(true)) {
                throw (T) thrown;
            }
        }

        @Override
        public String id() {
            return "thrower";
        }

        @Override
        public void install(PluginContext context) {
            context.addListener(this);
        }

        @Override
        public String format() {
            return "ELF";
        }

        @Override
        public void setUp(Library created, StandardNames names) {
            reach(Callback.SET_UP);
        }

        @Override
        public void unitAdded(PlatformUnit unit) {
            reach(unit.name().contains("(") ? Callback.MEMBER_ADDED : Callback.OBJECT_ADDED);
        }

        @Override
        public void unitRemoved(PlatformUnit unit) {
            if (unit.name().endsWith("user.o")) {
                reach(Callback.UNIT_REMOVED);
            }
        }

        @Override
        public void tearDown(Library closed) {
            reach(Callback.TEAR_DOWN);
        }

        @Override
        public void linked(Event event) {
            reach(Callback.LINKED);
        }

        @Override
        public void initialized(Event event) {
            reach(Callback.INITIALIZED);
        }

        @Override
        public void failed(Event event, LinkException failure) {
            reach(Callback.FAILED);
        }

        @Override
        public void unloaded(Event event) {
            reach(Callback.UNLOADED);
        }
    }
}
