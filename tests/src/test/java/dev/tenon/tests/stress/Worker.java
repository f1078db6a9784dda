package dev.tenon.tests.stress;

import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;

/** One thread, which takes random steps until the deadline. */
final class Worker {
    private static final int STEPS_PER_SOLO = 40;
    private static final int STEPS_PER_IR = 5000;

    private final Random random;
    private final long faultSeed;
    private final boolean isDisturbed;
    private final long deadline;
    private final Brawl brawl;
    private final Solo solo;
    private final Thread thread;
    private final AtomicLong steps = new AtomicLong();

    Worker(World world, long seed, boolean isDisturbed, Thread.Builder builder, long deadline) {
        this.random = new Random(seed);
        this.faultSeed = random.nextLong();
        this.isDisturbed = isDisturbed;
        this.deadline = deadline;
        this.brawl = new Brawl(world, random);
        this.solo = new Solo(world, random);
        this.thread = builder.unstarted(this::work);
    }

    void start() {
        thread.start();
    }

    boolean isAlive() {
        return thread.isAlive();
    }

    /** How far it has come. One that has finished holds nobody up. */
    long steps() {
        return thread.getState() == Thread.State.TERMINATED ? Long.MAX_VALUE : steps.get();
    }

    void disturb() {
        if (isDisturbed) {
            thread.interrupt();
        }
    }

    @SuppressWarnings("ThreadPriorityCheck") // Nothing else makes a virtual thread share its carrier.
    private void work() {
        Faults.armThisThread(faultSeed);
        // An interrupt cancels a compilation that a lookup waits for.
        boolean mayCompile = !isDisturbed;
        solo.play(mayCompile && random.nextInt(3) == 0);
        while (System.nanoTime() - deadline < 0) {
            if (random.nextInt(STEPS_PER_SOLO) == 0) {
                solo.play(mayCompile && random.nextInt(STEPS_PER_IR / STEPS_PER_SOLO) == 0);
            } else {
                brawl.step();
            }
            steps.incrementAndGet();
            if (random.nextBoolean()) {
                Thread.interrupted();
            }
            Thread.yield();
        }
    }
}
