package dev.tenon.core;

import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A failure to read, link or start code. It lists every problem that was found, and the session stays usable. The message
 * is for people and may change; a program should test the {@linkplain Problem#kind kinds}.
 */
public final class LinkException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Problem[] problems;

    /** Creates an exception whose message has these problems, one after another. */
    public LinkException(List<Problem> problems, @Nullable Throwable cause) {
        super(describe(problems), cause);
        this.problems = problems.toArray(new Problem[0]);
    }

    /** The problems, in the order in which they were found. */
    public List<Problem> problems() {
        return List.of(problems);
    }

    private static String describe(List<Problem> problems) {
        StringJoiner text = new StringJoiner("\n");
        for (Problem problem : problems) {
            text.add(problem.toString());
        }
        return text.toString();
    }
}
