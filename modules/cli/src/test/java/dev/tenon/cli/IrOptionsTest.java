package dev.tenon.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class IrOptionsTest {
    @Test
    void byDefaultIrIsOptimizedAloneAndCached() {
        assertThat(parse("main.bc").ir()).isEqualTo(new IrSettings(2, "", false, true, null, List.of(), List.of()));
        assertThat(parse("main.bc").dependentLibraries()).isTrue();
    }

    @Test
    void optionsMayStandAloneOrFollowWl() {
        LinkLine line = parse("main.bc --lto-together -Wl,--no-cache,--llvm=my.so --no-dependent-libraries");
        assertThat(line.ir()).isEqualTo(new IrSettings(2, "", true, false, Path.of("my.so"), List.of(), List.of()));
        assertThat(line.dependentLibraries()).isFalse();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -O0              | 0
            -O               | 1
            -Og              | 1
            -O0 -Os          | 2
            -Ofast           | 3
            -O3 -O1          | 1
            --lto-O0 -O3     | 0
            -O1 -Wl,--lto-O3 | 3
            -Wl,-O1          | 2
            """)
    void levelIsTheLinkersOrElseTheCompilers(String options, int level) {
        assertThat(parse("main.bc " + options).ir().optimization()).isEqualTo(level);
    }

    @Test
    void cpuIsTheLinkersOrElseTheCompilers() {
        assertThat(parse("main.bc -march=native").ir().cpu()).isEqualTo("native");
        assertThat(parse("main.bc --lto-cpu=znver3 -march=native").ir().cpu()).isEqualTo("znver3");
    }

    @Test
    void passPluginsAndLlvmOptionsKeepTheirOrder() {
        String options = "-fpass-plugin=b.so -mllvm -polly -fpass-plugin=a.so -mllvm=-x=1";
        IrSettings settings = parse("main.bc " + options).ir();
        assertThat(settings.passPlugins()).containsExactly(Path.of("b.so"), Path.of("a.so"));
        assertThat(settings.llvmOptions()).containsExactly("-polly", "-x=1");
        assertThat(CompileCommand.parse(List.of(("main.bc -o main.o " + options).split(" ")))
                        .settings())
                .isEqualTo(settings);
    }

    @Test
    void withOneDashTheyNameLibraries() {
        assertThat(parse("-llvm -lto-O3").inputs())
                .extracting(input -> ((Input.NamedLibrary) input).name())
                .containsExactly("lvm", "to-O3");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            --lto-O4         | option '--lto-O4': the level must be from 0 to 3
            --lto-O          | option '--lto-O': the level must be from 0 to 3
            --lto-cpu=       | option '--lto-cpu=' needs a value
            -fpass-plugin=   | option '-fpass-plugin=' needs a value
            -mllvm           | option '-mllvm' needs a value
            --llvm           | option '--llvm' needs a value after '='
            --lto-together=1 | unknown option '--lto-together=1'
            """)
    void mistakesAreNamed(String option, String message) {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> parse("main.bc " + option))
                .withMessage(message);
    }

    @Test
    void cacheFolderComesFromTheFirstUsableVariable() {
        assertThat(cacheFolder("mine", "/xdg", "/home")).isEqualTo(Path.of("mine"));
        assertThat(cacheFolder("", "/xdg", "/home")).isEqualTo(Path.of("/xdg/tenon"));
        assertThat(cacheFolder("", "relative", "/home")).isEqualTo(Path.of("/home/.cache/tenon"));
        assertThat(IrSettings.cacheFolder(Map.of())).isNull();
    }

    @Test
    void compileTakesTheSameOptions() {
        assertThat(CompileCommand.parse(List.of("-O1", "-ok.o", "k.ll", "--lto-cpu=native", "--no-cache")))
                .isEqualTo(new CompileCommand(
                        Path.of("k.ll"),
                        Path.of("k.o"),
                        new IrSettings(1, "native", false, false, null, List.of(), List.of())));
    }

    @Test
    void compileReportsAllMistakesAtOnce() {
        assertThatExceptionOfType(CommandException.class)
                .isThrownBy(() -> CompileCommand.parse(List.of("a.ll", "b.ll", "-lm", "-o")))
                .withMessage("""
                        unknown option '-lm'
                        'tenon compile' takes one input file, not 2
                        no output file: name one with -o""");
    }

    private static Path cacheFolder(String tenon, String xdg, String home) {
        return IrSettings.cacheFolder(Map.of("TENON_CACHE", tenon, "XDG_CACHE_HOME", xdg, "HOME", home));
    }

    private static LinkLine parse(String line) {
        return DriverParser.parse(List.of(line.split(" ")));
    }
}
