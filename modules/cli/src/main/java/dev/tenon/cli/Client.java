package dev.tenon.cli;

import dev.tenon.core.Session;
import java.nio.file.Path;
import java.util.List;

/** The launcher that waits for a program, as the JVM that links it sees that process. */
interface Client {
    /** Where it wants the executable of a program with this name. */
    Path fileFor(String name);

    /** Has it become the program. The variables are for an executor. */
    void execute(Path file, List<String> variables);

    /** Is called between compiling the sources and linking. */
    default Session.Builder prepare(Session.Builder builder) {
        return builder;
    }

    /** A place is a folder with a slash after it, or else the one file that there is. */
    static Path fileIn(String place, String name) {
        String plain = name.substring(name.lastIndexOf('/') + 1);
        boolean isUsable = !plain.isEmpty() && !plain.startsWith(".") && plain.length() <= 60;
        return Path.of(place.endsWith("/") ? place.concat(isUsable ? plain : "program") : place);
    }
}
