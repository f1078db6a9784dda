package dev.tenon.tests.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tenon.cli.CommandLines;
import dev.tenon.core.InputOption;
import dev.tenon.core.Inspection;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.Session;
import dev.tenon.core.Symbol;
import dev.tenon.core.SymbolState;
import dev.tenon.lto.Bitcode;
import dev.tenon.lto.BitcodeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Takes bytes as far as Tenon goes without running any of them. No shared library that they hold or name is loaded, no
 * LLVM sees them, and they name no file by a path.
 */
final class Readers {
    private static final Pattern PATH = Pattern.compile("/[A-Za-z._]");
    private static final Pattern LOADS_NOTHING = Pattern.compile("object|archive|import|definition|bitcode");
    private static final String DIRECTIVES_ROOM = "/manifestdependency:" + "0".repeat(1000);
    private static final int MAX_ROOTS = 64;

    private static final LibraryOption HERE = LibraryOption.searchPath(List.of(Path.of(".")));
    private static final LibraryOption ONE_ARCHIVE = LibraryOption.dependentLibraries(
            (name, _) -> name.equals("other") ? Optional.of("libother.a") : Optional.empty());

    private final Session session = Session.builder()
            .automaticPlugins(false)
            .compileInProcess(true)
            .llvm(Path.of("no-llvm"))
            .open();
    private final Neighbours neighbours = new Neighbours(session);
    private final byte[] withDirectives = Files.readAllBytes(Path.of("directives.o"));
    private final int directivesAt = new String(withDirectives, ISO_8859_1).indexOf(DIRECTIVES_ROOM);
    private long linked;

    Readers() throws IOException {}

    /** How many inputs have become Ready. */
    long linked() {
        return linked;
    }

    void read(Target target, byte[] bytes) throws IOException {
        switch (target) {
            case RESPONSE -> {
                if (new String(bytes, ISO_8859_1).indexOf('/') < 0) {
                    CommandLines.parse("@" + write("input", bytes));
                }
            }
            case BITCODE -> {
                readMetadata(bytes);
                link("input", bytes);
            }
            case DIRECTIVES -> link("input", asDirectives(bytes));
            case DEF -> link("input.def", bytes, Path.of("coff.o"));
            default -> link("input", bytes);
        }
    }

    /** Overwriting a file would make ext4 wait for the disk. */
    private static Path write(String name, byte[] bytes) throws IOException {
        Files.deleteIfExists(Path.of(name));
        return Files.write(Path.of(name), bytes);
    }

    private static void readMetadata(byte[] bytes) {
        try {
            Bitcode.read(bytes);
        } catch (BitcodeException _) {
            // As good as a result.
        }
    }

    private byte[] asDirectives(byte[] text) {
        byte[] object = withDirectives.clone();
        Arrays.fill(object, directivesAt, directivesAt + DIRECTIVES_ROOM.length(), (byte) ' ');
        System.arraycopy(text, 0, object, directivesAt, Math.min(text.length, DIRECTIVES_ROOM.length()));
        return object;
    }

    private void link(String name, byte[] bytes, Path... others) throws IOException {
        String text = new String(bytes, ISO_8859_1);
        if (text.contains("!<thin>") && PATH.matcher(text).find()) {
            return;
        }
        Path file = write(name, bytes);
        List<Path> files = new ArrayList<>(List.of(others));
        files.add(file);
        attempt(() -> {
            Inspection input = Inspection.of(file, session);
            if (input.dependentLibraries().stream().anyMatch(library -> library.contains("/"))
                    || (input.format().equals("linker script")
                            && PATH.matcher(text).find())) {
                return;
            }
            List<String> roots = rootsOf(input);
            attempt(() -> check(files, roots));
            if (LOADS_NOTHING.matcher(input.format()).find()) {
                linkUntilReady(files, roots, text.hashCode());
            }
        });
        neighbours.checkUntouched();
    }

    private static List<String> rootsOf(Inspection input) {
        Stream<String> names = Stream.concat(Stream.of(input), input.members().stream())
                .flatMap(object -> object.symbols().stream())
                .filter(name -> name.defined() && name.kind() != Symbol.Kind.THREAD_LOCAL)
                .map(Inspection.Name::name);
        return Stream.concat(names.limit(MAX_ROOTS), Stream.of("other")).toList();
    }

    private void check(List<Path> files, List<String> roots) {
        try (Library library = session.newLibrary("trial", HERE, ONE_ARCHIVE, LibraryOption.gcSections(roots))) {
            roots.forEach(library::require);
            files.forEach(library::add);
            library.check();
        }
    }

    private void linkUntilReady(List<Path> files, List<String> roots, int variant) {
        try (Library library = session.newLibrary("linked", HERE, ONE_ARCHIVE)) {
            Path input = files.getLast();
            files.subList(0, files.size() - 1).forEach(library::add);
            switch (variant & 7) {
                case 0 -> library.addReplaceable(input);
                case 1 -> library.add(input, InputOption.LAZY);
                case 2 -> library.add(input, InputOption.WHOLE_ARCHIVE);
                default -> library.add(input);
            }
            library.symbols();
            linked += library.findAll(roots, SymbolState.READY).isEmpty() ? 0 : 1;
        }
    }

    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (LinkException refusal) {
            for (Throwable cause = refusal.getCause(); cause != null; cause = cause.getCause()) {
                if (cause instanceof IndexOutOfBoundsException || cause instanceof NullPointerException) {
                    throw new AssertionError("a fault was passed off as a refusal", cause);
                }
            }
            if (isNowhere(refusal.problems().getFirst())) {
                throw new AssertionError("a refusal names no file", refusal);
            }
        }
    }

    private static boolean isNowhere(Problem problem) {
        return problem.place().file().isEmpty() && problem.symbol().isEmpty();
    }
}
