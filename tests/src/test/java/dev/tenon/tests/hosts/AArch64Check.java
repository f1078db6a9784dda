package dev.tenon.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.RandomSignatures;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Runs Tenon's jars on an AArch64 JVM under qemu. {@code ./check hosts} sets that up, and {@code ./check} leaves it out. */
class AArch64Check {
    private record Build(String name, String cc, String cxx, String flags) {}

    private static final Path HOST = Workshop.ROOT.resolve("tests/hosts/aarch64");
    private static final Path CORPUS = Workshop.ROOT.resolve("tests/corpus");
    private static final Path COMMAND = Workshop.ROOT.resolve("tests/target/aarch64");

    private static final Build GCC = new Build("gcc", "gcc", "g++", "-O2");
    private static final List<Build> BUILDS = List.of(
            GCC,
            new Build("clang", "clang-22", "clang++-22", "-O2"),
            new Build("gcc-pic", "gcc", "g++", "-O0 -g -fPIC"),
            new Build("clang-pic", "clang-22", "clang++-22", "-O2 -fPIC -ffunction-sections -fdata-sections"));

    /** They need x86's features, its code models, and its versions of glibc's names. */
    private static final List<String> ONLY_X86 = List.of(
            "builtins-only-in-static-libgcc",
            "personality-pointer-with-huge-data",
            "versioned-libc-symbols",
            "no-pie-addresses-fit-32-bits",
            "library-function-address-beside-a-table",
            "resolver-calls-other-code");

    private static final List<String> LIBRARIES = List.of(
            "gtest-self-registering-tests",
            "libatomic-ifunc-dispatch",
            "libstdcxx-static-runtime",
            "lua-pcall-and-coroutines",
            "pcre2-jit-matching",
            "sodium-boxes-and-signatures",
            "sqlite-queries-and-callbacks",
            "zlib-round-trip",
            "zstd-on-several-threads");

    private static final List<String> MACH_O = List.of(
            "cxx-abi-runtime",
            "cxx-exceptions",
            "initializer-and-exit-order",
            "thread-local-variables",
            "weak-common-and-private");

    /**
     * For {@link TestRunner}, a line for each JVM. The system has no libLLVM, and cannot run COFF. qemu hides its guest's
     * threads from {@code /proc}, so no scan can prove that code is out of use.
     */
    private static final List<String> API_TESTS = List.of(
            "ClosingTest ThreadLocalTest AArch64Calls",
            "StartedThreadsTest PooledThreadsTest -valuesAreDestroyedOnTheirThreadAndTheCodeGoes -otherFormatsCatchUpToo"
                    + " -openMpKeepsItsPoolAcrossCloses -detachedThreadFinishesInClosedCodeWhichThenGoes",
            "ReplaceTest LazyTest GuardedCallTest -bitcodeIsCompiledByItsFirstCall -versionsMayBeIrAndPullMembersIn"
                    + " -otherFormatsCanBeReplacedAndLazy");

    private final Map<String, SideBySide.Check> checks = new LinkedHashMap<>();
    private int turn;

    @TestFactory
    Stream<DynamicTest> behavesAsWhenLinkedNatively(@TempDir Path folder) throws IOException {
        new Workshop(folder)
                .shell("'" + HOST + "/make-command' '" + COMMAND + "'")
                .output();
        for (String tests : API_TESTS) {
            checks.put("api/" + tests.split(" ", -1)[0], shop -> runInJvm(shop, tests));
        }
        for (Path source : foldersIn(HOST.resolve("cases"))) {
            checks.put("aarch64/" + source.getFileName(), shop -> compare(shop, source, GCC, Map.of()));
        }
        for (String size : List.of("4096", "16384", "65536")) {
            Map<String, String> paged = Map.of("TENON_PAGE_SIZE", size);
            checks.put(
                    "pages/" + size,
                    shop -> assertThat(compare(shop, HOST.resolve("cases/page-size"), GCC, paged))
                            .contains("page size " + size));
        }
        checks.put("gdb", AArch64Check::debug);
        checks.put("kernel", AArch64Check::runOnAKernel);
        for (String library : LIBRARIES) {
            addCase(CORPUS.resolve("libs").resolve(library));
        }
        for (Path source : foldersIn(CORPUS.resolve("elf"))) {
            if (!ONLY_X86.contains(source.getFileName().toString())) {
                addCase(source);
            }
        }
        for (String name : MACH_O) {
            checks.put(
                    "macho/" + name,
                    shop -> checkMachO(shop, CORPUS.resolve("macho").resolve(name)));
        }
        return SideBySide.run(folder, Selection.of(checks));
    }

    private static List<Path> foldersIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    /** An emulated JVM takes seconds to start, so the builds take turns unless all are asked for. */
    private void addCase(Path source) {
        boolean all = Selection.ALL_BUILDS;
        for (Build build : all ? BUILDS : List.of(BUILDS.get(turn++ % BUILDS.size()))) {
            checks.put(
                    CORPUS.relativize(source) + " (" + build.name() + ")",
                    shop -> compare(shop, source, build, Map.of()));
        }
    }

    /** Returns the output that both have. */
    private static String compare(Workshop shop, Path source, Build build, Map<String, String> more) {
        Map<String, String> environment = new HashMap<>(crossTools());
        environment.putAll(
                Map.of("src", source.toString(), "CC", build.cc(), "CXX", build.cxx(), "CFLAGS", build.flags()));
        environment.putAll(more);
        String libraries = "-L\"$TENON_AARCH64/libraries/usr/lib/aarch64-linux-gnu\"";
        inCase(shop, environment, "build; $CC " + libraries + " $link -o native")
                .output();
        Outcome reference = inCase(shop, environment, "exec emulate ./native $args");
        assertThat(reference.status()).as("the native program's status").isLessThan(124);
        Toolbox.assertSame(
                inCase(
                        shop,
                        environment,
                        "exec \"$TENON/bin/tenon\" run $options -L\"$TENON/lib\" " + libraries + " $link -- $args"),
                reference);
        return reference.out();
    }

    /** Nothing here runs Mach-O natively, so the reference is the output that the case has for x86-64. */
    private static void checkMachO(Workshop shop, Path source) throws IOException {
        Map<String, String> environment = new HashMap<>(crossTools());
        environment.putAll(Map.of("src", source.toString(), "CFLAGS", "-O2"));
        String printf = "clang-22 --target=arm64-apple-macos11 -O2 -fno-builtin -c '" + HOST + "/printf.c'";
        inCase(shop, environment, "build; " + printf).output();
        assertThat(inCase(shop, environment, "exec \"$TENON/bin/tenon\" run printf.o $link -- $args")
                        .output())
                .isEqualTo(Files.readString(source.resolve("expected")));
    }

    private static void runOnAKernel(Workshop shop) {
        shop.write("signatures.c", new RandomSignatures(OnArmKernel.SIGNATURES).source());
        String classes = Workshop.ROOT.resolve("tests/target/test-classes").toString();
        assertThat(shop.run(crossTools(), List.of(HOST + "/kernel/boot", classes, OnArmKernel.class.getName()))
                        .output()
                        .lines())
                .containsSubsequence(
                        "page size 16384",
                        "held true, others freed true",
                        "returned 11, then freed true",
                        "held true, others freed true",
                        "returned 12, then freed true",
                        "faults []",
                        "counted 4",
                        "the executor got SIGSEGV at address 0x8",
                        "    at read_at in library: isolated.o",
                        "status 0");
    }

    private static void debug(Workshop shop) {
        Outcome gdb = shop.run(crossTools(), List.of(HOST + "/debug"));
        assertThat(gdb.out())
                .as(gdb.toString())
                .containsSubsequence("leaf (n=14) at leaf.c:3", "$1 = 42", " in main () at leaf.c:5", "result 100");
    }

    private static Outcome inCase(Workshop shop, Map<String, String> environment, String script) {
        return shop.run(environment, List.of("sh", "-ec", "args= options=; . \"$src/case\"; " + script));
    }

    private static void runInJvm(Workshop shop, String tests) {
        List<String> command = new ArrayList<>(List.of(
                HOST + "/bin/java",
                "-XX:TieredStopAtLevel=1",
                "--enable-native-access=ALL-UNNAMED",
                "-Dtenon.root=" + Workshop.ROOT,
                "-Dtenon.seconds=" + System.getProperty("tenon.seconds"),
                "-Djunit.jupiter.execution.timeout.mode=disabled",
                "-cp",
                System.getProperty("java.class.path"),
                TestRunner.class.getName()));
        for (String name : tests.split(" ", -1)) {
            command.add(name.startsWith("-") ? name : "dev.tenon.tests.api." + name);
        }
        Outcome outcome = shop.run(crossTools(), command);
        assertThat(outcome.status()).as(outcome.out() + outcome.err()).isZero();
        System.out.println(tests + ": " + outcome.out().lines().toList().getLast());
    }

    private static Map<String, String> crossTools() {
        return Map.of("PATH", HOST + "/bin:" + System.getenv("PATH"), "TENON", COMMAND.toString());
    }
}
