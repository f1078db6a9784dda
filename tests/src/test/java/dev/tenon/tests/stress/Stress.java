package dev.tenon.tests.stress;

import dev.tenon.tests.api.Watchdog;
import dev.tenon.tests.support.Workshop;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets platform and virtual threads do all that the API offers to the same sessions at once, with failures and interrupts
 * thrown in. The seed fixes each thread's choices, and the scheduler the rest. The argument is a folder for the inputs.
 */
public final class Stress {
    static final int SECONDS = Integer.getInteger("tenon.stress.seconds", 6);
    static final long SEED = Long.getLong("tenon.stress.seed", 1);

    private static final int PLATFORM_THREADS = 4;
    private static final int VIRTUAL_THREADS = 8;
    private static final long NANOS_BETWEEN_INTERRUPTS = 2_000_000;

    private Stress() {}

    public static void main(String[] arguments) {
        // Few carriers, whatever the machine, so that threads under native frames can hold them all.
        System.getProperties().putIfAbsent("jdk.virtualThreadScheduler.parallelism", "2");
        Thread.setDefaultUncaughtExceptionHandler((_, failure) -> Watchdog.abort(failure));
        System.out.println("seed " + SEED);
        Ledger ledger = new Ledger();
        World world = new World(new Inputs(new Workshop(Path.of(arguments[0]).toAbsolutePath())), ledger);
        Random random = new Random(SEED);
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);

        List<Worker> workers = new ArrayList<>();
        for (int i = 0; i < PLATFORM_THREADS + VIRTUAL_THREADS; i++) {
            Thread.Builder builder = i < PLATFORM_THREADS ? Thread.ofPlatform() : Thread.ofVirtual();
            workers.add(new Worker(world, random.nextLong(), i % 2 == 1, builder.name("worker " + i), deadline));
        }
        Watchdog.watch(() -> workers.stream().mapToLong(Worker::steps).min().orElseThrow());
        workers.forEach(Worker::start);
        while (workers.stream().anyMatch(Worker::isAlive)) {
            workers.get(random.nextInt(workers.size())).disturb();
            LockSupport.parkNanos(NANOS_BETWEEN_INTERRUPTS);
        }

        world.closeAll();
        ledger.checkAllStopped();
        System.out.println(ledger.tally());
        System.out.println("all closed");
    }
}
