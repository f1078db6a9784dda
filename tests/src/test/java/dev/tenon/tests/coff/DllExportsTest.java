package dev.tenon.tests.coff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.tenon.core.Inspection;
import dev.tenon.core.LinkException;
import dev.tenon.core.Symbol;
import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Only Windows loads a DLL, but any host can read one. */
class DllExportsTest {
    private static Path dll;

    @BeforeAll
    static void build(@TempDir Path folder) {
        Workshop shop = new Workshop(folder);
        shop.write("part.c", "int count = 1, hidden = 2; int part(void) { return count + hidden; }");
        shop.shell("clang-22 --target=x86_64-pc-windows-msvc -c part.c -o part.obj;"
                        + " lld-link-22 /dll /noentry /export:part /export:count,DATA part.obj")
                .output();
        dll = shop.path("part.dll");
    }

    @Test
    void inspectionListsTheExports() {
        Inspection inspection = Inspection.of(dll);
        assertThat(inspection.format()).isEqualTo("DLL");
        assertThat(inspection.symbols())
                .extracting(Inspection.Name::name, Inspection.Name::kind)
                .containsExactlyInAnyOrder(tuple("part", Symbol.Kind.FUNCTION), tuple("count", Symbol.Kind.UNKNOWN));
    }

    @Test
    void damageEndsInAResultOrALinkException() throws IOException {
        byte[] sound = Files.readAllBytes(dll);
        Path damaged = dll.resolveSibling("damaged.dll");
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 1000; round++) {
            byte[] bytes = Arrays.copyOf(sound, round % 10 == 0 ? 8 + random.nextInt(sound.length) : sound.length);
            for (int i = 0; i < 16 && bytes.length > 8; i++) {
                bytes[8 + random.nextInt(bytes.length - 8)] = (byte) random.nextInt();
            }
            try {
                Inspection.of(Files.write(damaged, bytes));
            } catch (LinkException e) {
                assertThat(e).hasMessageContaining("damaged.dll");
                refused++;
            }
        }
        assertThat(refused).isBetween(100, 900);
    }
}
