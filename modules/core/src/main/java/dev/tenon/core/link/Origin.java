package dev.tenon.core.link;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Where bytes came from: a file, and a member if the file is an archive. */
public record Origin(String file, String member) {
    /** For a problem that no input is to blame for. */
    public static final Origin NONE = new Origin("", "");

    public static Origin of(String file) {
        return new Origin(Objects.requireNonNull(file), "");
    }

    public Problem.Place place() {
        return at("", 0);
    }

    public Problem.Place at(String section, long offset) {
        return new Problem.Place(file, member, section, offset);
    }

    public Problem problem(Problem.Kind kind, String symbol, String message, String... notes) {
        return new Problem(kind, place(), symbol, message, List.of(notes));
    }

    public LinkException error(Problem.Kind kind, String message, String... notes) {
        return new LinkException(List.of(problem(kind, "", message, notes)), null);
    }

    public LinkException error(Problem.Kind kind, String message, @Nullable Throwable cause) {
        return new LinkException(List.of(problem(kind, "", message)), cause);
    }

    public LinkException malformed(String message) {
        return error(Problem.Kind.MALFORMED_INPUT, message);
    }

    /** For a name that the JVM cannot make a path of. */
    public LinkException notAFileName(InvalidPathException cause) {
        String message = "'" + cause.getInput() + "' is not a file name";
        return StandardCharsets.US_ASCII.newEncoder().canEncode(cause.getInput())
                ? malformed(message)
                : error(
                        Problem.Kind.UNREADABLE_INPUT,
                        message + " for this JVM",
                        "hint: start the JVM in a UTF-8 locale");
    }

    @Override
    public String toString() {
        return place().toString();
    }
}
