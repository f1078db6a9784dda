package dev.tenon.tests.hosts;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the programs of {@code tests/hosts/foreign} over conda-forge's static libraries for Windows and macOS. The
 * reference is the same program over Debian's libraries, and each reads the file that the other wrote.
 */
class ForeignCheck {
    private static final Path SOURCES = Workshop.ROOT.resolve("tests/hosts/foreign");
    private static final Map<String, String> ENVIRONMENT = Map.of("JPEGMEM", "50m");

    /** Its libraries, as Debian and as the foreign system name them. */
    private record Program(String name, String debian, String foreign) {}

    private static final List<Program> FOR_WINDOWS = List.of(
            new Program("zlib", "-lz", "zlibstatic.lib"),
            new Program("bzip2", "-lbz2", "bzip2_static.lib"),
            new Program("png", "-lpng", "libpng16_static.lib zlibstatic.lib"),
            new Program("jpeg", "-ljpeg", "jpeg-static.lib"));

    private static final List<Program> FOR_DARWIN = List.of(
            new Program("zlib", "-lz", "libz.a"),
            new Program("bzip2", "-lbz2", "libbz2.a"),
            new Program("png", "-lpng", "libpng16.a libz.a"),
            new Program("jpeg", "-ljpeg", "libjpeg.a"),
            new Program("sodium", "-lsodium", "libsodium.a"),
            new Program("posix", "", ""));

    @TestFactory
    Stream<DynamicTest> behavesAsOverDebiansLibraries(@TempDir Path folder) throws IOException {
        Path fetched = Path.of(Objects.requireNonNull(System.getenv("TENON_FOREIGN"), "run ./check hosts foreign"));
        String forDarwin = "clang-22 --target=x86_64-apple-macos13 -nostdlibinc -isystem '"
                + fetched.resolve("darwin-headers") + "'";
        Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
        for (Program program : FOR_WINDOWS) {
            Path prefix = fetched.resolve("win-64/Library");
            checks.put("win-64/" + program.name, shop -> check(shop, program, "x86_64-w64-mingw32-gcc-win32", prefix));
        }
        for (Program program : FOR_DARWIN) {
            checks.put("osx-64/" + program.name, shop -> check(shop, program, forDarwin, fetched.resolve("osx-64")));
        }
        return SideBySide.run(folder, Selection.of(checks));
    }

    private static void check(Workshop shop, Program program, String compiler, Path prefix) {
        String source = " -O2 -w '" + SOURCES.resolve(program.name + ".c") + "' ";
        shop.shell("cc -D_GNU_SOURCE" + source + program.debian + " -o native").output();
        shop.shell(compiler + " '-I" + prefix.resolve("include") + "'" + source + "-c -o main.o")
                .output();
        List<String> inputs = new ArrayList<>(List.of("main.o"));
        for (String archive : program.foreign.split(" ", -1)) {
            if (!archive.isEmpty()) {
                inputs.add(prefix.resolve("lib").resolve(archive).toString());
            }
        }
        String reference = runNatively(shop, "reference");
        assertThat(reference).isNotBlank();

        List<String> command = new ArrayList<>(List.of(Toolbox.TENON, "run"));
        command.addAll(inputs);
        command.addAll(List.of("--", "command", "reference"));
        assertThat(shop.run(ENVIRONMENT, command).output()).as("the command").isEqualTo(reference);
        assertThat(runNatively(shop, "command")).as("its file").isEqualTo(reference);

        assertThat(shop.java(ENVIRONMENT, List.of(), Embedded.class, inputs.toArray(String[]::new))
                        .output())
                .as("a session")
                .isEqualTo(reference);
        assertThat(runNatively(shop, "embedded")).as("its file").isEqualTo(reference);
    }

    private static String runNatively(Workshop shop, String toRead) {
        return shop.run(ENVIRONMENT, List.of(shop.path("native").toString(), "reference", toRead))
                .output();
    }

    /** Calls the main of its arguments in a session. */
    static final class Embedded {
        private Embedded() {}

        public static void main(String[] inputs) throws Throwable {
            try (Session session = Session.open();
                    Arena arena = Arena.ofConfined()) {
                Library library = session.newLibrary("foreign");
                for (String input : inputs) {
                    library.add(Path.of(input));
                }
                MemorySegment names = arena.allocate(ADDRESS, 4);
                names.setAtIndex(ADDRESS, 1, arena.allocateFrom("embedded"));
                names.setAtIndex(ADDRESS, 2, arena.allocateFrom("reference"));
                FunctionDescriptor main = FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS);
                assertThat((int) library.downcall(library.findOrThrow("main"), main)
                                .invokeExact(3, names))
                        .isZero();
            }
        }
    }
}
