package dev.tenon.tests.hosts.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.SideBySide;
import dev.tenon.tests.hosts.Selection;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Runs the corpus's COFF cases, and those that only Windows can run, through the launcher. A case without a file
 * {@code expected} is compared with MinGW's own link.
 */
final class Programs {
    private static final Pattern COMPILERS = Pattern.compile("(?m)^compilers='(.*)'$");

    private Programs() {}

    static void addTo(Map<String, SideBySide.Check> checks) throws IOException {
        for (String group : List.of("tests/hosts/windows/programs", "tests/corpus/coff")) {
            try (Stream<Path> cases = Files.list(Workshop.ROOT.resolve(group))) {
                for (Path source : cases.sorted().toList()) {
                    for (String compiler : compilersFor(source)) {
                        String name = source.getFileName() + " (" + compiler + ")";
                        checks.put("programs/" + name, shop -> check(shop, source, compiler));
                    }
                }
            }
        }
    }

    /** One for each toolchain, unless {@code -Dbuilds=all} asks for clang's MinGW target beside gcc. */
    private static List<String> compilersFor(Path source) throws IOException {
        Matcher listed = COMPILERS.matcher(Files.readString(source.resolve("case")));
        String names = listed.find() ? listed.group(1) : "msvc";
        boolean all = Selection.ALL_BUILDS;
        return List.of((all ? names : names.replace("gcc mingw", "gcc")).split(" ", -1));
    }

    private static void check(Workshop shop, Path source, String compiler) throws IOException {
        List<String> link = inCase(shop, source, compiler, "build >&2; printf '%s\\n' $link");
        List<String> arguments = inCase(shop, source, compiler, "for word in $args; do printf '%s\\n' \"$word\"; done");
        Outcome outcome = Wine.tenon(shop, joined(List.of("run"), link, List.of("--"), arguments));
        if (Files.exists(source.resolve("expected"))) {
            assertThat(outcome.output().replace("\r\n", "\n")).isEqualTo(Files.readString(source.resolve("expected")));
            return;
        }
        List<String> driver = List.of(Wine.GXX, "-static-libgcc", "-o", "native.exe");
        List<String> statically = link.contains("-lstdc++") ? List.of("-static") : List.of();
        shop.run(Map.of(), joined(driver, statically, link)).output();
        Outcome reference = Wine.run(shop, joined(List.of("native.exe"), arguments));
        assertThat(reference.out()).as("the native program's output").isNotEmpty();
        assertThat(outcome).isEqualTo(reference);
    }

    private static List<String> inCase(Workshop shop, Path source, String compiler, String script) {
        String clang = "clang-22 --target=x86_64-" + (compiler.equals("msvc") ? "pc-windows-msvc" : "w64-windows-gnu");
        boolean gcc = compiler.equals("gcc");
        Map<String, String> environment = Map.of(
                "src", source.toString(), "CC", gcc ? Wine.GCC : clang, "CXX", gcc ? Wine.GXX : clang, "CFLAGS", "-O2");
        return shop.run(environment, List.of("sh", "-ec", "args=; . \"$src/case\"; " + script))
                .output()
                .lines()
                .toList();
    }

    @SafeVarargs
    private static List<String> joined(List<String>... parts) {
        List<String> all = new ArrayList<>();
        for (List<String> part : parts) {
            all.addAll(part);
        }
        return all;
    }
}
