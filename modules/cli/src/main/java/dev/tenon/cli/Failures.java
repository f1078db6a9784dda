package dev.tenon.cli;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Caller;

/** Writes what has gone wrong to standard error. */
final class Failures {
    private Failures() {}

    static void report(Throwable failure) {
        if (failure instanceof CommandException command) {
            for (String message : command.messages()) {
                report(Problem.printable(message));
            }
        } else if (failure instanceof LinkException link) {
            for (Problem problem : link.problems()) {
                report(problem.toString());
            }
        } else if (failure instanceof OutOfMemoryError && "Java heap space".equals(failure.getMessage())) {
            report("the inputs do not fit the Java heap: the limit is "
                    + Runtime.getRuntime().maxMemory() + "\n  hint: raise it with JAVA_TOOL_OPTIONS=-XmxSIZE");
        } else {
            report("internal error: " + Problem.printable(failure.toString()) + " (TENON_DEBUG=1 shows where)");
            if (System.getenv("TENON_DEBUG") != null) {
                failure.printStackTrace(System.err);
            }
        }
    }

    private static void report(String message) {
        Caller.current().errors().println("tenon: error: " + message);
    }
}
