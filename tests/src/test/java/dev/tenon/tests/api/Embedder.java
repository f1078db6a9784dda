package dev.tenon.tests.api;

import static dev.tenon.tests.support.Calls.callInt;

import dev.tenon.core.Library;
import dev.tenon.core.LinkException;
import dev.tenon.core.Session;
import dev.tenon.core.Unit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * A program for a JVM of its own. Each argument is a step: an object to add, a function to call, or one of a few words.
 * Linked code can call {@code note}, which prints from Java.
 */
final class Embedder {
    private Embedder() {}

    public static void main(String[] steps) throws Exception {
        Session session = Session.open();
        Library library = session.newLibrary("embedded");
        library.define("note", Upcalls.ofText(session, System.out::println, Throwable::printStackTrace));
        Deque<Unit> units = new ArrayDeque<>();
        ExecutorService pool = Executors.newSingleThreadExecutor();
        for (String step : steps) {
            switch (step) {
                case "close-unit" -> units.pop().close();
                case "close-session" -> session.close();
                case "close-in-hook" -> Runtime.getRuntime().addShutdownHook(new Thread(session::close));
                case "run-on-pool" -> Threads.join(pool.submit(() -> call(library, "run")));
                case "end-pool" -> endAndAwait(pool);
                case "System.exit" -> System.exit(3);
                case "halt" -> Runtime.getRuntime().halt(4);
                default -> {
                    if (step.endsWith(".o") || step.endsWith(".so")) {
                        units.push(library.add(Path.of(step)));
                    } else {
                        call(library, step);
                    }
                }
            }
        }
    }

    /** The system's thread ends a little after the JVM's. */
    private static void endAndAwait(ExecutorService pool) throws Exception {
        Path task = pool.submit(() -> Path.of("/proc/thread-self").toRealPath()).get();
        pool.close();
        Deployment.await("the thread to end", () -> !Files.exists(task));
    }

    private static void call(Library library, String function) {
        try {
            System.out.println(function + " = " + callInt(library, function));
        } catch (LinkException e) {
            System.out.println(e.problems().getFirst().kind() + " " + e.getMessage());
        }
    }
}
