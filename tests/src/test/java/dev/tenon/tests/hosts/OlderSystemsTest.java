package dev.tenon.tests.hosts;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can be shown of other systems on this one. {@link GlibcCheck} runs on real ones. */
class OlderSystemsTest extends Toolbox {
    private static final Path HELPERS =
            Workshop.ROOT.resolve("native-stubs/target/classes/dev/tenon/stubs/linux-x86_64");

    @Test
    void helpersNeedNothingNewerThanTheOldestGlibc() {
        assertThat(HelperImports.tooNew(shop, HELPERS)).isEmpty();

        c("newer", "int f(void) { return gettid() + getpid(); }", "-fPIC");
        sh("ar rc newer.a newer.o; cp '" + HELPERS + "/registry.so' .");
        assertThat(HelperImports.tooNew(shop, shop.path("."))).containsExactly("gettid");
    }

    /** No JVM for musl is at hand, so this one's loader gets the name of musl's. */
    @Test
    void muslIsRefusedWhenASessionOpens() throws IOException {
        String loader = "/lib64/ld-linux-x86-64.so.2";
        Path home = Path.of(System.getProperty("java.home"));
        sh("mkdir bin; ln -s '" + home + "/lib' lib; cp " + loader + " ld-musl-x86_64.so.1; cp '" + home
                + "/bin/java' bin");
        String launcher = Files.readString(shop.path("bin/java"), ISO_8859_1);
        Files.writeString(
                shop.path("bin/java"), launcher.replace(loader, "./ld-musl-x86_64.so.1\0\0\0\0\0\0"), ISO_8859_1);
        List<String> command = List.of(
                shop.path("bin/java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                OtherHostsTest.Opener.class.getName());
        assertThat(shop.run(Map.of(), command).output()).contains("musl", "glibc 2.28");
    }

    @ParameterizedTest
    @CsvSource({
        "mseal, glibc 2.43 has it",
        "__malloc_hook, glibc has it before 2.34",
        "__mulbitint3, libgcc has it from gcc 14",
        "crypt_r, add -lcrypt"
    })
    void missingNameSaysWhatHasIt(String name, String hint) {
        shop.c("main", "int " + name + "(void); int main(void) { return " + name + "(); }");
        assertThat(errorsOf("run main.o")).contains(name, hint);
    }

    /** Tenon's own copies, which serve where there is no libgcc.a, against those of libgcc. */
    @Test
    void halfFloatsConvertAsWithLibgcc() {
        c("main", """
                #include <fenv.h>
                int main(void) {
                    uint64_t sum = 0, bits = 1;
                    for (int i = 0; i < 400000; i++) {
                        fesetround((int[]){FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO}[i & 3]);
                        feclearexcept(FE_ALL_EXCEPT);
                        bits = bits * 6364136223846793005 + 1442695040888963407;
                        union { uint16_t bits; _Float16 value; } half = {i >> 2}, narrow[3];
                        union { uint32_t bits; float value; } single = {bits >> 32}, wide = {.value = half.value};
                        narrow[0].value = single.value;
                        narrow[1].value = wide.value * (1 + (bits >> 40) * 0x1p-33);
                        narrow[2].value = wide.value * (1 - (bits >> 52) * 0x1p-22L);
                        sum = sum * 31 + wide.bits + narrow[0].bits + 3 * narrow[1].bits + 5 * narrow[2].bits;
                        sum += fetestexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW | FE_INEXACT);
                    }
                    printf("%lx", sum);
                }
                """, "-O0", "-frounding-math");
        sh("ar x '" + HELPERS + "/nonshared.a' short_floats.c.o");
        assertPrints("main.o short_floats.c.o -lm", runNatively("main.o -lm").output());
    }
}
