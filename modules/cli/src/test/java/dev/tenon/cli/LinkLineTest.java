package dev.tenon.cli;

import static dev.tenon.core.InputOption.AS_MEMBER;
import static dev.tenon.core.InputOption.AS_NEEDED;
import static dev.tenon.core.InputOption.STATIC;
import static dev.tenon.core.InputOption.WHOLE_ARCHIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.tenon.core.InputOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinkLineTest {
    @Test
    void inputsKeepTheirOrderAndFoldersApplyToTheWholeLine() {
        LinkLine line = parse("-La main.o -lfoo -l :libz.a -L b -Wl,last.a,--library=bar,--library-path=c");
        assertThat(line.inputs())
                .containsExactly(file("main.o"), library("foo"), library(":libz.a"), file("last.a"), library("bar"));
        assertThat(line.searchPath()).containsExactly(Path.of("a"), Path.of("b"), Path.of("c"));
        assertThat(line.programName()).isEqualTo("main.o");
    }

    @Test
    void switchesLastUntilChangedOrPopped() {
        LinkLine line = parse("-Wl,--push-state,-Bstatic,--whole-archive,--no-as-needed -la -Wl,--pop-state -lb"
                + " -Wl,-static -lc -Wl,-dy -ld");
        assertThat(line.inputs())
                .containsExactly(
                        new Input.NamedLibrary("a", List.of(WHOLE_ARCHIVE, STATIC)),
                        library("b"),
                        staticLibrary("c"),
                        library("d"));
    }

    @Test
    void eachOutermostGroupIsItsOwn() {
        List<InputOption> last = parse("-( a.a --start-group b.a --end-group -) -( c.a -) d.a").inputs().stream()
                .map(input -> ((Input.File) input).options().getLast())
                .toList();
        assertThat(last.get(0)).isSameAs(last.get(1)).isNotSameAs(last.get(2));
        assertThat(last.subList(0, 3)).doesNotContain(AS_NEEDED);
        assertThat(last.get(3)).isSameAs(AS_NEEDED);
    }

    @Test
    void startLibMakesOneGroupOfMembers() {
        List<Input> inputs = parse("--start-lib a.o b.o --end-lib c.o").inputs();
        List<InputOption> options = ((Input.File) inputs.getFirst()).options();
        assertThat(options).startsWith(AS_MEMBER, AS_NEEDED).hasSize(3);
        assertThat(inputs).endsWith(new Input.File("b.o", options), file("c.o"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "--wrap=f",
                "--wrap f",
                "-Wl,-wrap,f",
                "-Wl,--wrap -Wl,f",
                "-Xlinker --wrap -Xlinker f",
                "-Wl,--wrap f"
            })
    void linkerOptionsHaveManySpellings(String spelling) {
        LinkLine line = parse(spelling + " main.o");
        assertThat(line.wrapped()).containsExactly("f");
        assertThat(line.inputs()).containsExactly(file("main.o"));
    }

    @Test
    void settingsOfTheWholeLineAreGathered() {
        LinkLine line = parse("main.o -u a -ub -Wl,--undefined=c,--gc-sections,-z,muldefs --why -Wl,-Map=out.map");
        assertThat(line.required()).containsExactly("a", "b", "c");
        assertThat(line.gcSections()).isTrue();
        assertThat(line.allowDuplicates()).isTrue();
        assertThat(line.report()).isEqualTo(new Report(true, false, Path.of("out.map")));
    }

    @Test
    void runPathIsSplitAndOriginIsTheCurrentFolder() {
        assertThat(parse("main.o -Wl,-rpath,/a:$ORIGIN/lib -rpath ${ORIGIN}").runPath())
                .containsExactly(
                        Path.of("/a"),
                        Path.of("lib").toAbsolutePath(),
                        Path.of("").toAbsolutePath());
    }

    @Test
    void defsymTakesNumbersAndSymbolsWithOffsets() {
        assertThat(parse("main.o --defsym a=0xffffffffffffffff --defsym=b=010 --defsym c=4K --defsym d=e"
                                + " --defsym f=g.h+0x10 --defsym i=j-8")
                        .inputs())
                .endsWith(
                        new Input.Address("a", -1),
                        new Input.Address("b", 8),
                        new Input.Address("c", 4096),
                        new Input.Alias("d", "e", 0),
                        new Input.Alias("f", "g.h", 16),
                        new Input.Alias("i", "j", -8));
    }

    @Test
    void sourcesAreKnownBySuffixOrByX() {
        assertThat(parse("a.c b.S -x c c.txt -xnone d.txt").inputs())
                .containsExactly(
                        source("a.c", "c"), source("b.S", "assembler-with-cpp"), source("c.txt", "c"), file("d.txt"));
    }

    @Test
    void compilerGetsItsOptionsOnly() {
        LinkLine line = parse("-O2 -I inc -DN=1 -include x.c -std=c17 -fPIC -Wall -march=native -g -pthread"
                + " -flto=auto -fuse-ld=lld -no-pie -Wl,-O1 -gc-sections main.c");
        assertThat(String.join(" ", line.compilerOptions()))
                .isEqualTo("-O2 -I inc -DN=1 -include x.c -std=c17 -fPIC -Wall -march=native -g -pthread -flto=auto");
        assertThat(line.inputs()).containsExactly(source("main.c", "c"), library("pthread"));
    }

    @Test
    void impliedLibrariesComeLastWithSwitchesReset() {
        assertThat(parse("-fopenmp=libgomp -Ofast main.cpp -lz -Wl,-Bstatic").inputs())
                .containsExactly(
                        source("main.cpp", "c++"),
                        library("z"),
                        library("stdc++"),
                        library("m"),
                        library("gomp"),
                        library(":crtfastmath.o"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    -fopenmp=libomp -pthread                | stdc++ m omp pthread
                    -fopenmp=libiomp5 -fno-openmp           | stdc++ m
                    -fopenacc -fgnu-tm                      | stdc++ m gomp itm
                    -ftree-parallelize-loops=4 -nostdlib++  | m gomp
                    -ftree-parallelize-loops=1 -mdaz-ftz    | stdc++ m :crtfastmath.o
                    -ffast-math -mno-daz-ftz                | stdc++ m
                    -stdlib=libc++ -unwindlib=libunwind     | c++ m unwind
                    -nodefaultlibs -pthread -fopenmp=libomp | omp
                    """)
    void optionsImplyTheLibrariesThatCcAdds(String options, String libraries) {
        LinkLine line = parse("main.cpp " + options);
        assertThat(line.inputs().stream().skip(1))
                .containsExactlyElementsOf(Arrays.stream(libraries.split(" "))
                        .map(LinkLineTest::library)
                        .toList());
        assertThat(line.required()).isEmpty();
    }

    @Test
    void prefixIsForTheCompilerAndIsSearchedAfterOtherFolders() {
        LinkLine line = parse("-Btools -B more -Bstatic -La -lz");
        assertThat(line.searchPath()).containsExactly(Path.of("a"), Path.of("tools"), Path.of("more"));
        assertThat(line.compilerOptions()).containsExactly("-Btools", "-Bmore");
        assertThat(line.inputs()).containsExactly(staticLibrary("z"));
    }

    @Test
    void optionsForTheLtoPluginSetTheLevelAndTheProcessor() {
        assertThat(parse("main.o -Wl,-plugin-opt=O1,-plugin-opt=mcpu=znver3,-plugin-opt=thinlto"))
                .isEqualTo(parse("main.o --lto-O1 --lto-cpu=znver3"));
    }

    /** The options of GHC 9.0 and Go 1.19. The corpus runs rustc, CMake and Meson themselves. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "-Wl,--hash-size=31 -Wl,--reduce-memory-overheads -Wl,--no-as-needed -o main -no-pie -fno-PIC -fuse-ld=gold"
                        + " -Wl,--gc-sections main.o -Lrts -Xlinker -rpath-link -Xlinker rts -Wl,-u,hs_atomic_add8",
                "-m64 -o a.out -rdynamic -Wl,--compress-debug-sections=zlib main.o -g -O2 -Qunused-arguments -no-pie"
            })
    void linesOfOtherLanguagesAreAccepted(String line) {
        assertThat(parse(line).programName()).isEqualTo("main.o");
        assertThat(parse(line).inputs()).hasSize(1);
    }

    @Test
    void staticOptionsOfTheDriverApplyToTheWholeLine() {
        assertThat(parse("-lz -lm -static").inputs()).containsExactly(staticLibrary("z"), library("m"));
        assertThat(parse("-Wl,-Bstatic -lz -lc -static-pie").inputs())
                .containsExactly(staticLibrary("z"), library("c"));
        assertThat(parse("main.cc -static-libstdc++").inputs()).endsWith(staticLibrary("stdc++"), library("m"));
    }

    @Test
    void linkerReadsResponseFilesToo(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("line"), "-static -lz");
        assertThat(parse("-Wl,@" + file + ",-Bdynamic -ly").inputs()).containsExactly(staticLibrary("z"), library("y"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-rdynamic", "-z now", "-Wl,-z,max-page-size=4096", "-Wl,--build-id=sha1", "-Wl,--build-id", "-s",
                "-o main.c", "-pie", "-Wl,-E", "-Wl,-soname,x", "-Wl,--hash-style=gnu", "-Wl,-m,elf_x86_64",
                "-Wl,-rpath-link,x", "-static-libgcc", "-MD -MF main.d", "-Wl,-O,2", "-arch x86_64"
            })
    void optionsWithNoMeaningChangeNothing(String option) {
        assertThat(parse(option + " main.o")).isEqualTo(parse("main.o"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    --frobnicate         | unknown option '--frobnicate'
                    -                    | unknown option '-'
                    -z sideways          | unknown option '-z sideways'
                    -shared              | unsupported option '-shared'
                    -arch arm64          | unsupported option '-arch arm64'
                    -Wl,--stack,8388608  | unsupported option '--stack'
                    -Wl,-Tlayout.ld      | unsupported option '-Tlayout.ld'
                    -e start             | unsupported option '-e'
                    -fsplit-stack        | unsupported option '-fsplit-stack'
                    -specs=hardened      | unsupported option '-specs=hardened'
                    -unwindlib=none      | unsupported option '-unwindlib=none'
                    -m32                 | unsupported option '-m32'
                    -Wl,-z,execstack     | unsupported option '-z execstack'
                    -l                   | option '-l' needs a value
                    -Xlinker             | option '-Xlinker' needs a value
                    --wrap=              | option '--wrap=' needs a value
                    --end-group          | --end-group without --start-group
                    --end-lib            | --end-lib without --start-lib
                    --pop-state          | --pop-state without --push-state
                    --defsym a=b*2       | --defsym a=b*2: expected
                    --defsym a=0x        | --defsym a=0x: expected
                    --defsym a           | --defsym a: expected
                    """)
    void mistakesAreNamed(String option, String message) {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> parse("main.o " + option))
                .withMessageStartingWith(message);
    }

    @Test
    void allMistakesAreReportedAtOnce() {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> parse("-m32 --one main.o --two"))
                .satisfies(e -> assertThat(e.messages()).hasSize(3));
    }

    @Test
    void impliedLibrariesAreNoInput() {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> parse("-pthread"))
                .withMessage("no input files");
    }

    @Property(seed = "1", tries = 1000)
    void anyLineGivesInputsOrMessages(@ForAll("scrambledLines") List<String> words) {
        try {
            assertThat(DriverParser.parse(words).inputs()).isNotEmpty();
        } catch (CommandException e) {
            assertThat(e.messages()).isNotEmpty().noneMatch(String::isBlank);
        }
    }

    @Provide
    Arbitrary<List<String>> scrambledLines() {
        Arbitrary<String> piece = Arbitraries.of(
                "",
                "-",
                "--",
                "=",
                ",",
                ":",
                "+",
                "a.o",
                "a.c",
                "-Wl,",
                "-Xlinker",
                "-l",
                "-L",
                "-x",
                "-z",
                "-(",
                "-)",
                "--defsym",
                "--defsym=a=",
                "--start-lib",
                "--pop-state",
                "-rpath",
                "0x",
                "1");
        return piece.list()
                .ofMaxSize(3)
                .map(pieces -> String.join("", pieces))
                .list()
                .ofMaxSize(6);
    }

    private static LinkLine parse(String line) {
        return DriverParser.parse(List.of(line.split(" ")));
    }

    private static Input file(String path) {
        return new Input.File(path, List.of(AS_NEEDED));
    }

    private static Input source(String path, String language) {
        return new Input.Source(path, language, List.of(AS_NEEDED));
    }

    private static Input library(String name) {
        return new Input.NamedLibrary(name, List.of(AS_NEEDED));
    }

    private static Input staticLibrary(String name) {
        return new Input.NamedLibrary(name, List.of(AS_NEEDED, STATIC));
    }
}
