package dev.tenon.platform.ir;

import java.io.File;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Semaphore;

/** A bounded number of children, started when they are needed and used again. */
final class WorkerPool implements AutoCloseable {
    static final Duration IDLE_TIME = Duration.ofSeconds(10);
    /** Corrupt IR can send LLVM into a loop. Sound IR needs far less than this, with a second for each kilobyte on top. */
    static final Duration LEAST_TIME_LIMIT = Duration.ofMinutes(2);

    private final File llvm;
    private final Duration idleTime;
    private final Duration leastTimeLimit;
    private final Semaphore places;
    private final List<Worker> all = new ArrayList<>();
    private final Deque<Worker> idle = new ArrayDeque<>();
    private boolean isClosed;

    WorkerPool(File llvm, int size, Duration idleTime, Duration leastTimeLimit) {
        this.leastTimeLimit = leastTimeLimit;
        this.llvm = llvm;
        this.idleTime = idleTime;
        this.places = new Semaphore(size, true);
    }

    byte[] run(Request request) throws CompileFailure {
        try {
            places.acquire();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw CompileFailure.cancelled();
        }
        try {
            byte[] result = null;
            while (result == null) {
                Worker worker = take();
                try {
                    result = worker.run(request, leastTimeLimit.toSeconds() + request.irSize() / 1000);
                } catch (CompileFailure failure) {
                    worker.end(); // Bad input may have damaged its memory, and a later result would be cached.
                    throw isClosed() ? CompileFailure.cancelled() : failure;
                }
                if (request.passes().plugins().isEmpty()
                        && !OutsideFiles.mayBeNamedBy(request.passes().options())) {
                    giveBack(worker);
                } else {
                    // A plugin may keep state, and LLVM what it has read. clang starts afresh for each module.
                    worker.end();
                }
            }
            return result;
        } finally {
            places.release();
        }
    }

    /** The child that worked last, so that those no longer needed stay idle and end. */
    private synchronized Worker take() throws CompileFailure {
        if (isClosed) {
            throw CompileFailure.cancelled();
        }
        all.removeIf(Worker::hasEnded);
        idle.removeIf(Worker::hasEnded);
        Worker worker = idle.pollFirst();
        if (worker == null) {
            worker = Worker.start(WorkerCommand.of(llvm, idleTime));
            all.add(worker);
        }
        return worker;
    }

    private synchronized void giveBack(Worker worker) {
        idle.addFirst(worker);
    }

    private synchronized boolean isClosed() {
        return isClosed;
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        all.forEach(Worker::end);
        all.clear();
        idle.clear();
    }
}
