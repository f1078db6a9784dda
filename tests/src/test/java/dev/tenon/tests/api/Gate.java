package dev.tenon.tests.api;

import static dev.tenon.tests.api.Threads.await;

import java.util.concurrent.CountDownLatch;

/** Holds threads at one point, until it is closed as a resource or opened earlier. */
final class Gate implements AutoCloseable {
    private final CountDownLatch arrived = new CountDownLatch(1);
    private final CountDownLatch opened = new CountDownLatch(1);

    /** Waits here, then returns the value. */
    int pass(int value) {
        arrived.countDown();
        await(opened);
        return value;
    }

    void awaitArrival() {
        await(arrived);
    }

    void open() {
        opened.countDown();
    }

    @Override
    public void close() {
        open();
    }
}
