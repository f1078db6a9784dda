package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.Problem;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** The parent's end of one child, which runs {@link WorkerMain}. It serves one request at a time. */
final class Worker {
    private static final int MOST_ERROR_BYTES = 4096;
    private static final int DESCRIPTORS_TO_START = 12;

    private final Process process;
    private final ByteArrayOutputStream errors = new ByteArrayOutputStream();
    private final CompletableFuture<Integer> exitStatus = new CompletableFuture<>();
    private boolean hasAccepted;
    private volatile boolean isHeard;

    private Worker(Process process) {
        this.process = process;
    }

    static Worker start(ProcessBuilder command) throws CompileFailure {
        try {
            checkDescriptorsAreLeft(command.command().getFirst(), DESCRIPTORS_TO_START);
            Worker worker = new Worker(command.start());
            Thread.ofPlatform().name("tenon-compiler-watch").daemon().start(worker::watch);
            return worker;
        } catch (IOException e) {
            throw new CompileFailure(
                    Problem.Kind.HOST_FAILURE, "cannot start a process to compile in: " + e.getMessage());
        }
    }

    /** When JDK 25 cannot make a child's pipes, it closes descriptors at random. */
    private static void checkDescriptorsAreLeft(String anyFile, int count) throws IOException {
        if (count > 0) {
            try (InputStream _ = new FileInputStream(anyFile)) {
                checkDescriptorsAreLeft(anyFile, count - 1);
            }
        }
    }

    /** Returns null if the child had ended, idle, before the request reached it. */
    byte @Nullable [] run(Request request, long mostSeconds) throws CompileFailure {
        boolean wasUsed = hasAccepted;
        hasAccepted = false;
        isHeard |= !request.passes().areStandard();
        if (wasUsed) {
            errors.reset();
        }
        // A thread that reads or writes a pipe cannot be interrupted.
        FutureTask<byte[]> exchange = new FutureTask<>(() -> exchange(request));
        Thread.ofPlatform().name("tenon-compiler-pipe").daemon().start(exchange);
        try {
            return await(exchange, mostSeconds);
        } catch (TimeoutException _) {
            end();
            throw new CompileFailure(
                    Problem.Kind.UNIT_FAILED, "LLVM did not finish compiling this in " + mostSeconds + " seconds");
        } catch (InterruptedException _) {
            end();
            Thread.currentThread().interrupt();
            throw CompileFailure.cancelled();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof CompileFailure failure) {
                throw failure;
            }
            end();
            if (wasUsed && !hasAccepted) {
                return null;
            }
            throw death(request.passes());
        }
    }

    /** Counts the seconds one by one, so that the time in which the process was suspended is not among them. */
    private static byte[] await(FutureTask<byte[]> exchange, long mostSeconds)
            throws InterruptedException, ExecutionException, TimeoutException {
        for (long second = 1; ; second++) {
            try {
                return exchange.get(1, TimeUnit.SECONDS);
            } catch (TimeoutException e) {
                if (second >= mostSeconds) {
                    throw e;
                }
            }
        }
    }

    private byte[] exchange(Request request) throws IOException, CompileFailure {
        DataOutputStream out = new DataOutputStream(process.getOutputStream());
        request.writeTo(out);
        out.flush();
        DataInputStream in = new DataInputStream(process.getInputStream());
        hasAccepted = in.read() == WorkerMain.ACCEPTED;
        return switch (hasAccepted ? in.read() : -1) {
            case WorkerMain.RESULT -> Request.readBytes(in);
            case WorkerMain.FAILURE -> throw CompileFailure.readFrom(in);
            default -> throw new IOException("no answer");
        };
    }

    private CompileFailure death(Passes passes) {
        String how =
                " (status " + exitStatus.join() + ")\n" + errors.toString(UTF_8).strip();
        if (!hasAccepted) {
            return new CompileFailure(Problem.Kind.HOST_FAILURE, "the process to compile in did not start" + how);
        }
        return new CompileFailure(
                passes.plugins().isEmpty() ? Problem.Kind.UNIT_FAILED : Problem.Kind.PLUGIN_FAILED,
                "LLVM died while compiling this"
                        + (passes.areStandard() ? ", which may be corrupt" : " with " + passes.describe())
                        + how);
    }

    /** Keeps the start of what the child complains of, until it ends. What added passes print is for the user. */
    private void watch() {
        try (InputStream in = process.getErrorStream()) {
            byte[] chunk = new byte[MOST_ERROR_BYTES];
            for (int length = in.read(chunk); length >= 0; length = in.read(chunk)) {
                errors.write(chunk, 0, Math.min(length, MOST_ERROR_BYTES - errors.size()));
                if (isHeard) {
                    System.err.write(chunk, 0, length);
                    System.err.flush();
                }
            }
        } catch (IOException _) {
            process.destroyForcibly();
        }
        exitStatus.complete(awaitExit());
    }

    private int awaitExit() {
        while (true) {
            try {
                return process.waitFor();
            } catch (InterruptedException _) {
                // Others wait for the status, so this thread may not give up.
            }
        }
    }

    boolean hasEnded() {
        return exitStatus.isDone();
    }

    /** Kills the child, and returns when it is reaped and its pipes are closed. */
    void end() {
        process.toHandle().destroyForcibly(); // The process's own method would drop what the child last said.
        exitStatus.join();
        process.destroyForcibly(); // This closes the pipes now; the JDK does so by itself only a little later.
    }
}
