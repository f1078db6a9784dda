package dev.tenon.platform.ir;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * A bounded number of executors. The <em>resident</em> stays until the pool closes, and is replaced as soon as it has to go.
 * The others are started while that is busy, and end by themselves when they have been idle.
 */
final class WorkerPool implements AutoCloseable {
    static final long IDLE_MILLIS = 10_000;

    /** Corrupt IR can send LLVM into a loop. Sound IR needs far less than this, with a second for each kilobyte on top. */
    static final long LEAST_SECONDS = 120;

    private final File llvm;
    private final long idleMillis;
    private final long leastSeconds;
    private final Semaphore places;
    private final List<Worker> busy = new ArrayList<>();

    /** The one that worked last is last. */
    private final List<Worker> idle = new ArrayList<>();

    private @Nullable Worker resident;
    private boolean isClosed;

    WorkerPool(File llvm, int size, long idleMillis, long leastSeconds) {
        this.llvm = llvm;
        this.idleMillis = idleMillis;
        this.leastSeconds = leastSeconds;
        this.places = new Semaphore(size, true);
    }

    /** Starts the resident if there is none. A failure is left to the first request, which meets it too. */
    synchronized void prepare() {
        try {
            if (resident == null && !isClosed) {
                startResident();
            }
        } catch (CompileFailure _) {
            // As above.
        }
    }

    private void startResident() throws CompileFailure {
        resident = new Worker(llvm, 0);
        idle.add(resident);
    }

    /** Nothing waits for work in the background: that takes neither a place nor the resident. */
    byte[] run(Request request) throws CompileFailure {
        if (request.isInBackground()) {
            return serve(request);
        }
        try {
            places.acquire();
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw CompileFailure.cancelled();
        }
        try {
            return serve(request);
        } finally {
            places.release();
        }
    }

    private byte[] serve(Request request) throws CompileFailure {
        Passes passes = request.passes();
        for (PluginFile plugin : passes.plugins()) {
            plugin.checkUnchanged();
        }
        // A plugin may keep state, and LLVM what it has read. clang starts afresh for each module.
        boolean leavesNothing =
                passes.areStandard() || (passes.plugins().isEmpty() && !OutsideFiles.mayBeNamedBy(passes.options()));
        for (boolean isFirstTry = true; ; isFirstTry = false) {
            Worker worker = take(request.isInBackground());
            boolean isSound = false;
            try {
                byte[] result = worker.run(request, leastSeconds + request.irSize() / 1000);
                isSound = leavesNothing;
                return result;
            } catch (CompileFailure failure) {
                // An idle one may have ended just as the request went out.
                if (!isFirstTry || !failure.isOfHost()) {
                    throw isClosed() ? CompileFailure.cancelled() : failure;
                }
            } finally {
                giveBack(worker, isSound); // Bad input may have damaged its memory, and a later result would be cached.
            }
        }
    }

    /** The resident, or else the one that worked last, so that those no longer needed stay idle and end. */
    private synchronized Worker take(boolean sparesResident) throws CompileFailure {
        if (isClosed) {
            throw CompileFailure.cancelled();
        }
        for (int i = idle.size() - 1; i >= 0; i--) {
            if (idle.get(i).process.hasEnded()) {
                dismiss(idle.remove(i));
            }
        }
        if (resident == null && !sparesResident) {
            startResident();
        }
        int place = sparesResident ? -1 : idle.indexOf(resident);
        for (int i = idle.size() - 1; place < 0 && i >= 0; i--) {
            place = idle.get(i).equals(resident) ? -1 : i;
        }
        Worker worker = place < 0 ? new Worker(llvm, idleMillis) : idle.remove(place);
        busy.add(worker);
        return worker;
    }

    private synchronized void giveBack(Worker worker, boolean isSound) {
        busy.remove(worker);
        if (isSound && !isClosed) {
            idle.add(worker);
        } else if (dismiss(worker)) {
            prepare();
        }
    }

    /** Says whether it was the resident. */
    private boolean dismiss(Worker worker) {
        boolean wasResident = worker.equals(resident);
        resident = wasResident ? null : resident;
        worker.process.close();
        return wasResident;
    }

    private synchronized boolean isClosed() {
        return isClosed;
    }

    /** Those that are busy are killed, and the threads that wait for them close their pipes. */
    @Override
    public synchronized void close() {
        isClosed = true;
        for (Worker worker : busy) {
            var _ = worker.process.kill();
        }
        while (!idle.isEmpty()) {
            dismiss(idle.removeLast());
        }
    }
}
