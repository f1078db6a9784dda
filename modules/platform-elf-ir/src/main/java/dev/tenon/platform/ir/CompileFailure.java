package dev.tenon.platform.ir;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import java.util.ArrayList;
import java.util.List;

/** Why a request failed. It knows the file at fault by number, since the compiler is not told names. */
final class CompileFailure extends Exception {
    /** For a failure that cannot be traced to one file. */
    static final int ANY_FILE = -1;

    private static final long serialVersionUID = 1;
    private static final int MOST_LINES = 12;

    private final Problem.Kind kind;
    private final int file;

    /** The first line of the words is the cause, and the others are notes. */
    CompileFailure(Problem.Kind kind, int file, String words) {
        super(words, null, false, false);
        this.kind = kind;
        this.file = file;
    }

    CompileFailure(Problem.Kind kind, String words) {
        this(kind, ANY_FILE, words);
    }

    /** For a failure of the host, which names no file. */
    static CompileFailure of(LinkException failure) {
        Problem problem = failure.problems().getFirst();
        List<String> lines = new ArrayList<>(problem.notes());
        lines.addFirst("cannot start the compiler: " + problem.message());
        return new CompileFailure(problem.kind(), String.join("\n", lines));
    }

    static CompileFailure cancelled() {
        return new CompileFailure(
                Problem.Kind.UNIT_FAILED,
                "compiling was cancelled, since "
                        + (Thread.currentThread().isInterrupted()
                                ? "the thread was interrupted"
                                : "the session closed"));
    }

    boolean isOfHost() {
        return kind == Problem.Kind.HOST_FAILURE;
    }

    LinkException naming(List<Origin> files) {
        List<String> lines =
                String.valueOf(getMessage()).lines().limit(MOST_LINES).toList();
        List<String> notes = new ArrayList<>(lines);
        String cause = notes.isEmpty() ? "cannot be compiled" : notes.removeFirst();
        boolean isTraced = file >= 0 && file < files.size();
        if (!isTraced && files.size() > 1) {
            List<Origin> others = files.subList(1, Math.min(files.size(), MOST_LINES));
            int more = files.size() - 1 - others.size();
            notes.add("it is compiled together with " + others + (more > 0 ? " and " + more + " more" : ""));
        }
        return files.get(isTraced ? file : 0).error(kind, cause, notes.toArray(new String[0]));
    }
}
