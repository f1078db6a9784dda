package dev.tenon.tests.macho;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.tests.command.Toolbox;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The base of tests that compile for macOS. There are no headers, so sources declare what they use. */
abstract class MachOFixture extends Toolbox {
    static final String CLANG = "clang-22 --target=x86_64-apple-macos11";
    static final Path CORPUS = Workshop.ROOT.resolve("tests/corpus/macho");

    private static final String PRELUDE = """
            #ifndef __ASSEMBLER__
            #ifdef __cplusplus
            #define API extern "C"
            #else
            #define API
            #endif
            API int puts(const char *);
            #define ANNOUNCE(text) __attribute__((constructor)) static void announce(void) { puts(text); }
            #endif
            """;

    /** Compiles a source, whose ending tells its language, to an object of the same name. */
    final Path machO(String file, String source, String... flags) {
        List<String> all = new ArrayList<>(List.of("--target=x86_64-apple-macos11"));
        all.addAll(List.of(flags));
        return shop.compile("clang-22", file, PRELUDE + source, all.toArray(new String[0]));
    }

    final Path archive(String name, String members) {
        sh("llvm-ar-22 --format=darwin rcs " + name + " " + members);
        return shop.path(name);
    }

    final String run(String line) {
        return shop.tenon("run " + line).output();
    }

    /** Links a file for a trial, which must fail, and returns the messages. */
    static String refusalOf(Path file) {
        try (Session session = Session.open()) {
            Library library = session.newLibrary("refused");
            library.add(file);
            library.check();
        } catch (LinkException e) {
            return e.getMessage();
        }
        throw new AssertionError(file + " was linked");
    }
}
