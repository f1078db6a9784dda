package dev.tenon.tests.faults;

import static dev.tenon.tests.support.Calls.callInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files change, and threads are interrupted, while they are in use. A mistake here would kill the JVM. */
class DisturbanceTest {
    private static Workshop shop;

    /** Each library has two versions of one size, and is large enough to be read in place. */
    @BeforeAll
    static void buildInputs(@TempDir Path folder) {
        shop = new Workshop(folder);
        shop.write("value.c", "char bulk[1 << 18] = {VERSION}; int value(void) { return bulk[0]; }");
        shop.c("early", "int early(void) { return 3; }");
        shop.c("user", "int value(void); int run(void) { return value(); }");
        shop.shell("""
                for n in 1 2; do
                    gcc -c -fPIC -DVERSION=$n value.c; ar rcs $n.a early.o value.o; gcc -shared value.o -o $n.so
                done""").output();
    }

    @ParameterizedTest
    @ValueSource(classes = {ChangedBetweenCalls.class, ChangedAtAnyTime.class, Interrupted.class})
    void sessionSurvives(Class<?> scenario) {
        assertThat(shop.java(List.of(), scenario).output()).isEmpty();
    }

    /** Writes in place, as cp does. */
    private static Path write(String name, String source, int length) {
        try {
            byte[] bytes = Files.readAllBytes(Path.of(source));
            return Files.write(Path.of(name), Arrays.copyOf(bytes, Math.min(length, bytes.length)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Makes a file that was written a while ago, so that the clock's grain cannot hide a change. */
    private static Path install(String name, String source) throws IOException {
        return Files.setLastModifiedTime(write(name, source, Integer.MAX_VALUE), FileTime.fromMillis(0));
    }

    static final class ChangedBetweenCalls {
        private ChangedBetweenCalls() {}

        public static void main(String[] arguments) throws IOException {
            try (Session session = Session.open()) {
                for (String kind : List.of(".a", ".so")) {
                    for (boolean referredToFirst : List.of(true, false)) {
                        change(session, kind, referredToFirst, 0, "truncated");
                        change(session, kind, referredToFirst, 5000, "truncated");
                        change(session, kind, referredToFirst, Integer.MAX_VALUE, "rewritten");
                    }
                }
                replaceByRenaming(session);
            }
            Leftovers.assertNone();
        }

        private static void change(Session session, String kind, boolean referredToFirst, int length, String how)
                throws IOException {
            String name = "lib" + kind;
            try (Library library = session.newLibrary("changed")) {
                if (referredToFirst) {
                    library.add(Path.of("user.o"));
                }
                Unit unit = library.add(install(name, "1" + kind));
                write(name, "2" + kind, length);
                if (!referredToFirst) {
                    library.add(Path.of("user.o"));
                }
                assertThatThrownBy(() -> library.find("run"))
                        .isInstanceOf(LinkException.class)
                        .hasMessageStartingWith(name + ": was " + how + " while it was in use");
                unit.close();
                library.add(install(name, "2" + kind));
                assertThat(callInt(library, "run")).isEqualTo(2);
            }
        }

        private static void replaceByRenaming(Session session) throws IOException {
            Library library = session.newLibrary("renamed");
            library.add(install("old.a", "1.a"));
            Files.move(install("new.a", "2.a"), Path.of("old.a"), StandardCopyOption.REPLACE_EXISTING);
            assertThat(callInt(library, "value")).isEqualTo(1);
            Files.delete(Path.of("old.a"));
            assertThat(callInt(library, "early")).isEqualTo(3);
        }
    }

    /** Another thread empties the archive at a random moment of adding and linking it. */
    static final class ChangedAtAnyTime {
        private ChangedAtAnyTime() {}

        public static void main(String[] arguments) throws Exception {
            Random random = new Random(1);
            try (Session session = Session.open()) {
                for (int round = 0; round < Integer.getInteger("rounds", 100); round++) {
                    try (Library library = session.newLibrary("raced")) {
                        race(library, random.nextInt(400_000));
                        Unit sound = library.add(Path.of("2.a"));
                        assertThat(callInt(library, "value")).isIn(1, 2);
                        sound.close();
                    }
                }
            }
            Leftovers.assertNone();
        }

        private static void race(Library library, long nanos) throws Exception {
            Path archive = install("raced.a", "1.a");
            Thread truncator = Thread.ofPlatform().start(() -> {
                LockSupport.parkNanos(nanos);
                write("raced.a", "early.o", 0);
            });
            try (Unit _ = library.add(archive)) {
                assertThat(callInt(library, "value")).isEqualTo(1);
            } catch (LinkException e) {
                assertThat(e).hasMessageContaining("raced.a").hasMessageFindingMatch("truncated|rewritten|is empty");
            }
            truncator.join();
        }
    }

    /** Linking objects is too short to be worth cancelling: it finishes, and the flag stays set. */
    static final class Interrupted {
        private Interrupted() {}

        public static void main(String[] arguments) throws Exception {
            Thread.currentThread().interrupt();
            link("1.a");
            assertThat(Thread.interrupted()).isTrue();
            FutureTask<Boolean> links = new FutureTask<>(() -> {
                for (int round = 0; round < 20; round++) {
                    link(round % 2 == 0 ? "1.a" : "1.so");
                }
                return true;
            });
            Thread linker = Thread.ofPlatform().start(links);
            while (!links.isDone()) {
                linker.interrupt();
                LockSupport.parkNanos(100_000);
            }
            assertThat(links.get()).isTrue();

            Leftovers.assertNone();
        }

        private static void link(String file) {
            try (Session session = Session.open()) {
                Library library = session.newLibrary("interrupted");
                library.add(Path.of("user.o"));
                library.add(Path.of(file));
                assertThat(callInt(library, "run")).isEqualTo(1);
            }
        }
    }
}
