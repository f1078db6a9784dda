package dev.tenon.tests.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.LinkedUnit;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Timeout;

/** The base of tests that make a bad input out of a good one. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class BadInputFixture extends Toolbox {
    static final String ELF = "x86_64-linux-gnu";
    static final String MACH_O = "x86_64-apple-macos11";
    static final String COFF = "x86_64-pc-windows-msvc";

    final Path assemble(String target, String source) {
        return shop.compile("clang-22", "input.s", source + "\n", "--target=" + target);
    }

    /** Rewrites a file in place. The buffer is little-endian. */
    static Path patch(Path file, Consumer<ByteBuffer> change) {
        try {
            byte[] bytes = Files.readAllBytes(file);
            change.accept(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN));
            return Files.write(file, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The position of the header of an ELF file's first section of a type. */
    static int elfSection(ByteBuffer file, int type) {
        int header = (int) file.getLong(40);
        while (file.getInt(header + 4) != type) {
            header += 64;
        }
        return header;
    }

    final List<LinkedUnit> check(Path file) {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("checked", LibraryOption.searchPath(List.of(shop.path(""))));
            library.add(file, InputOption.WHOLE_ARCHIVE);
            return library.check();
        }
    }

    final String refusalOf(Path file) {
        LinkException refusal = catchThrowableOfType(LinkException.class, () -> check(file));
        assertThat(refusal).as("the refusal of %s", file).isNotNull();
        return refusal.getMessage();
    }
}
