package dev.tenon.tests.hosts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Outcome;
import dev.tenon.tests.support.Workshop;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What works, and what is said, where the host and the input do not go together. */
class OtherHostsTest extends Toolbox {
    private static final String SOURCE = "int puts(const char *); int main(void) { return puts(\"\"); }";

    /** Prints why no session opens. */
    static final class Opener {
        public static void main(String[] arguments) {
            try (Session session = Session.open()) {
                System.out.println("opened " + session.classifier());
            } catch (LinkException e) {
                System.out.println(e.getMessage());
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"aarch64-linux-gnu, ELF object", "arm64-apple-macos11, Mach-O object"})
    void objectForTheOtherMachineIsReadButNotLinked(String target, String kind) {
        shop.compile("clang-22", "a.c", SOURCE, "--target=" + target);
        assertThat(shop.tenon("inspect a.o").output()).contains(kind, "AArch64", "main", "puts");
        Outcome run = shop.tenon("run a.o");
        assertThat(run.status()).isEqualTo(125);
        assertThat(run.err()).contains("a.o: is for another machine: AArch64, not x86-64");
    }

    @ParameterizedTest
    @CsvSource({"os.name, FreeBSD", "os.arch, riscv64"})
    void sessionSaysThatTheHostIsNotSupported(String property, String value) {
        assertThat(shop.java(List.of("-D" + property + "=" + value), Opener.class)
                        .output())
                .contains(value)
                .doesNotContain("opened");
    }

    /** Bitcode is read by lto-metadata. */
    @Test
    void objectsAndBitcodeAreInspectedOnAHostThatIsNotSupported() {
        shop.compile("clang-22", "object.c", SOURCE);
        shop.compile("clang-22", "bitcode.c", "#pragma comment(lib, \"wanted\")\nint in_bitcode;", "-flto");
        String java = Workshop.IMAGE.resolve("bin/java") + " -Dos.name=FreeBSD -Dos.arch=riscv64";
        assertThat(sh(java + " -m dev.tenon.cli/dev.tenon.cli.Main inspect object.o bitcode.o"))
                .contains("ELF object", "main", "in_bitcode", "wanted");
    }
}
