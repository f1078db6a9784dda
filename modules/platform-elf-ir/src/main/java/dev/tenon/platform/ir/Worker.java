package dev.tenon.platform.ir;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tenon.core.LinkException;
import dev.tenon.core.Problem;
import dev.tenon.core.link.Compiler;
import dev.tenon.host.executor.PipedChild;
import dev.tenon.host.llvm.CompilerCode;
import java.io.ByteArrayOutputStream;
import java.io.File;
import org.jspecify.annotations.Nullable;

/** The JVM's end of one executor that compiles. It serves one request at a time. */
final class Worker {
    private static final int MOST_ERROR_BYTES = 4096;

    /** How soon a wait notices that it is cancelled. */
    private static final int TICK_MILLIS = 10;

    private static final long TICK_NANOS = TICK_MILLIS * 1_000_000L;

    final PipedChild process;

    /** @param idleMillis see {@link CompilerCode#startExecutor} */
    Worker(File llvm, long idleMillis) throws CompileFailure {
        try {
            process = CompilerCode.startExecutor(llvm, idleMillis);
        } catch (LinkException e) {
            throw CompileFailure.of(e);
        }
    }

    /** Fails with {@link Problem.Kind#HOST_FAILURE} if it has ended without having read the request. */
    byte[] run(Request request, long mostSeconds) throws CompileFailure {
        ByteArrayOutputStream answer = new ByteArrayOutputStream();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        ByteArrayOutputStream firstWords = new ByteArrayOutputStream();
        process.send(request.encode());
        long size = Long.MAX_VALUE;
        for (long waited = 0, last = System.nanoTime(); answer.size() < size; ) {
            checkIsWanted(request.tier());
            if (waited / 1_000_000_000 >= mostSeconds) {
                throw new CompileFailure(
                        Problem.Kind.UNIT_FAILED, "LLVM did not finish compiling this in " + mostSeconds + " seconds");
            } else if (!process.transfer(TICK_MILLIS, answer, printed)) {
                throw death(request.passes(), firstWords.toString(UTF_8).strip());
            } else if (printed.size() > 0) {
                passOn(printed, firstWords, !request.passes().areStandard());
            } else if (size == Long.MAX_VALUE && answer.size() >= Integer.BYTES) {
                size = Answer.sizeOf(answer.toByteArray());
            }
            // The time in which the JVM was suspended does not count.
            long now = System.nanoTime();
            waited += Math.min(now - last, 2 * TICK_NANOS);
            last = now;
        }
        return Answer.resultOf(answer.toByteArray());
    }

    private static void checkIsWanted(Compiler.@Nullable Tier tier) throws CompileFailure {
        if (Thread.currentThread().isInterrupted() || (tier != null && tier.isCancelled())) {
            throw CompileFailure.cancelled();
        }
    }

    /** Keeps the start of what it complains of. What added passes print is for the user. */
    private static void passOn(ByteArrayOutputStream printed, ByteArrayOutputStream firstWords, boolean isHeard) {
        byte[] words = printed.toByteArray();
        printed.reset();
        firstWords.write(words, 0, Math.min(words.length, MOST_ERROR_BYTES - firstWords.size()));
        if (isHeard) {
            System.err.write(words, 0, words.length);
            System.err.flush();
        }
    }

    private CompileFailure death(Passes passes, String words) {
        String how = " (status " + process.kill() + ")\n" + words;
        if (!process.hadReadAll()) {
            return new CompileFailure(Problem.Kind.HOST_FAILURE, "the process to compile in did not start" + how);
        }
        return new CompileFailure(
                passes.plugins().isEmpty() ? Problem.Kind.UNIT_FAILED : Problem.Kind.PLUGIN_FAILED,
                "LLVM died while compiling this"
                        + (passes.areStandard() ? ", which may be corrupt" : " with " + passes.describe())
                        + how);
    }
}
