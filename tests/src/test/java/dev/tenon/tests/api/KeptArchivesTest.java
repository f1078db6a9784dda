package dev.tenon.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

/** A session reads an archive once, however often it is added, and notices every change. */
class KeptArchivesTest extends Toolbox {
    private static final String PADDING = "char padding[200000] = {1};";

    private static int one(Session session, Path archive) {
        try (Library library = session.newLibrary("user")) {
            library.add(archive);
            return library.bind(IntSupplier.class, "one").getAsInt();
        }
    }

    private static long mappingsOf(Path file) throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(row -> row.endsWith(file.toString()))
                .count();
    }

    @Test
    void archiveIsKeptUntilItChangesOrTheSessionCloses() throws Exception {
        shop.archive("new.a", c("member", "int two(void) { return 1; } int one(void) { return 2; }" + PADDING));
        Path changing = shop.archive(
                "changing.a", c("member", "int one(void) { return 1; } int two(void) { return 2; }" + PADDING));
        Path steady = Files.copy(changing, shop.path("steady.a"));
        Thread.sleep(2100); // Only an archive that has been left alone for a while is kept.
        try (Session session = Session.builder().open()) {
            for (Path archive : List.of(changing, steady, changing, steady)) {
                assertThat(one(session, archive)).isEqualTo(1);
                assertThat(mappingsOf(archive)).isEqualTo(1);
            }
            sh(
                    "touch -r changing.a new.a; dd if=new.a of=changing.a conv=notrunc status=none; touch -r new.a changing.a");
            assertThat(one(session, changing)).isEqualTo(2);
            assertThat(mappingsOf(changing)).isZero();
        }
        assertThat(mappingsOf(steady)).isZero();
    }
}
