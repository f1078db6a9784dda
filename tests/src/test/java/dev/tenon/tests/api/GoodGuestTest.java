package dev.tenon.tests.api;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What a session does to the process, seen in a JVM that does nothing else. */
@InProcess("its files and signals")
class GoodGuestTest extends SessionFixture {
    @BeforeEach
    void buildInputs() {
        shared("libbase.so", c("base", "int callback(void); int base(void) { return callback(); }", "-fPIC"));
        shop.archive("libmember.a", c("member", "int member(void) { return 1; }"));
        cxx("user", """
                API int base(), member();
                static thread_local int calls;
                static struct Static { volatile int n = 1; ~Static() { n = 0; } } object;
                API int callback() { try { throw ++calls; } catch (int) { return object.n; } }
                API int run() { return base() + member(); }
                """, "-fPIC");
    }

    @Test
    void sessionsLeaveNothingBehindAndNoPageIsWritableAndExecutable() {
        assertThat(shop.java(List.of(), Guest.class).output()).isEqualTo("clean\n");
    }

    static final class Guest {
        private Guest() {}

        public static void main(String[] arguments) throws Throwable {
            // The JVM's code cache is writable and executable, and grows within the range that it reserved.
            long writableCode = writableAndExecutable();
            List<String> handlers = caughtSignals();
            use(writableCode, handlers);
            long descriptors = Mappings.descriptors();
            for (int round = 0; round < 5; round++) {
                use(writableCode, handlers);
            }
            assertThat(Mappings.ofMemoryFiles()).isEmpty();
            assertThat(Mappings.all()).noneMatch(line -> line.contains("libmember.a") || line.contains("libbase.so"));
            assertThat(Mappings.descriptors()).isEqualTo(descriptors);
            try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
                assertThat(open.filter(Files::isSymbolicLink).map(Guest::target))
                        .noneMatch(file -> file.contains("memfd:"));
            }
            System.out.println("clean");
        }

        private static void use(long writableCode, List<String> handlers) throws Throwable {
            try (Session session = Session.open()) {
                Library library = session.newLibrary("guest");
                List.of("user.o", "libmember.a", "libbase.so").forEach(file -> library.add(Path.of(file)));
                assertThat((int) library.guardedDowncall(library.findOrThrow("run"), FunctionDescriptor.of(JAVA_INT))
                                .invokeExact())
                        .isEqualTo(2);
                assertThat(Mappings.permissionsAt(library.findOrThrow("run").address()))
                        .startsWith("r-x");
                assertThat(writableAndExecutable()).isEqualTo(writableCode);
                assertThat(caughtSignals()).isEqualTo(handlers);
                assertThat(globalAddressOf("base")).isZero();
                assertThat(globalAddressOf("callback")).isZero();
            }
        }

        private static long globalAddressOf(String name) throws Throwable {
            Linker linker = Linker.nativeLinker();
            MethodHandle dlsym = linker.downcallHandle(
                    linker.defaultLookup().findOrThrow("dlsym"), FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS));
            return (long) dlsym.invokeExact(0L, Arena.ofAuto().allocateFrom(name));
        }

        private static long writableAndExecutable() throws IOException {
            return Mappings.all().stream().filter(line -> line.contains(" rwx")).count();
        }

        private static List<String> caughtSignals() throws IOException {
            return Files.readAllLines(Path.of("/proc/self/status")).stream()
                    .filter(line -> line.startsWith("SigCgt"))
                    .toList();
        }

        private static String target(Path link) {
            try {
                return Files.readSymbolicLink(link).toString();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
