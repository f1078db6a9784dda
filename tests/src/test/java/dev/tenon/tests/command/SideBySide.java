package dev.tenon.tests.command;

import dev.tenon.tests.support.Workshop;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;

/** Runs checks that spend their time in child processes on every core, and reports each as a test of its own. */
public final class SideBySide {
    /** One check, in an empty folder. */
    public interface Check {
        void run(Workshop shop) throws IOException;
    }

    private SideBySide() {}

    public static Stream<DynamicTest> run(Path folder, Map<String, Check> checks) {
        ExecutorService pool = Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
        List<DynamicTest> tests = new ArrayList<>();
        checks.forEach((name, check) -> {
            Future<?> done = pool.submit(() -> {
                check.run(new Workshop(Files.createTempDirectory(folder, "check")));
                return null;
            });
            tests.add(DynamicTest.dynamicTest(name, () -> await(name, done)));
        });
        return tests.stream().onClose(pool::close);
    }

    // Surefire's summary shows only the factory's name.
    private static void await(String name, Future<?> done) throws InterruptedException {
        try {
            done.get();
        } catch (ExecutionException e) {
            throw new AssertionError(name + ": " + e.getCause(), e);
        }
    }
}
