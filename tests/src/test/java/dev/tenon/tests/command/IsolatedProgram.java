package dev.tenon.tests.command;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.tenon.core.InputOption;
import dev.tenon.core.Library;
import dev.tenon.core.LibraryOption;
import dev.tenon.core.NativeCrashException;
import dev.tenon.core.Session;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a program in an isolated session: {@code INPUT... -- ARGUMENT...}, with the few options that the corpus has. With {@code -Dtenon.embedded=true} it runs in the JVM. */
public final class IsolatedProgram {
    private static final Pattern EXIT = Pattern.compile("the executor called exit\\((\\d+)\\)");
    private static final int CRASHED = 125;

    private static final FunctionDescriptor MAIN = FunctionDescriptor.of(JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);

    private IsolatedProgram() {}

    public static void main(String[] line) throws Throwable {
        List<String> words = List.of(line);
        int dashes = words.contains("--") ? words.indexOf("--") : words.size();
        List<String> arguments = new ArrayList<>(List.of("program"));
        arguments.addAll(words.subList(Math.min(dashes + 1, words.size()), words.size()));
        int status;
        try (Session session = Session.builder()
                .isolated(!Boolean.getBoolean("tenon.embedded"))
                .open()) {
            Library library = link(session, words.subList(0, dashes));
            Arena arena = session.newArena();
            List<String> variables =
                    System.getenv().entrySet().stream().map(Object::toString).toList();
            library.initialize();
            status = (int) library.downcall(library.findOrThrow("main"), MAIN)
                    .invokeExact(arguments.size(), vector(arena, arguments), vector(arena, variables));
        } catch (NativeCrashException crash) {
            Matcher exit = EXIT.matcher(crash.getMessage());
            boolean exited = exit.find();
            System.err.print(exited ? "" : crash.getMessage() + "\n");
            status = exited ? Integer.parseInt(exit.group(1)) : CRASHED;
        }
        System.exit(status);
    }

    private static Library link(Session session, List<String> inputs) {
        List<Path> folders = inputs.stream()
                .filter(word -> word.startsWith("-L"))
                .map(word -> Path.of(word.substring(2)))
                .toList();
        Path first = Path.of(inputs.stream()
                .filter(word -> !word.startsWith("-"))
                .findFirst()
                .orElseThrow());
        Library library =
                session.newLibrary("program", LibraryOption.searchPath(folders), LibraryOption.formatOf(first));
        InputOption[] options = {};
        for (String word : inputs) {
            if (word.endsWith("whole-archive")) {
                options = word.contains("no-") ? new InputOption[0] : new InputOption[] {InputOption.WHOLE_ARCHIVE};
            } else if (word.startsWith("-l")) {
                library.addLibrary(word.substring(2), options);
            } else if (!word.startsWith("-")) {
                library.add(Path.of(word), options);
            }
        }
        return library;
    }

    private static MemorySegment vector(Arena arena, List<String> strings) {
        MemorySegment vector = arena.allocate(ADDRESS, strings.size() + 1L);
        for (int i = 0; i < strings.size(); i++) {
            vector.setAtIndex(ADDRESS, i, arena.allocateFrom(strings.get(i)));
        }
        return vector;
    }
}
