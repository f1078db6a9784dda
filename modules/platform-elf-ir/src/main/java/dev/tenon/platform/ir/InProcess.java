package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.LlvmLibrary;
import java.io.File;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Runs LLVM in this JVM, be it the user's or a child. Nothing can stop LLVM there, so interrupts wait. */
final class InProcess {
    /** LLVM recurses deeply, and a caller's thread may have little stack. */
    private static final long STACK_SIZE = 64L << 20;

    /** That of libLLVM's file when it was loaded. */
    private static volatile @Nullable Long stamp;

    private InProcess() {}

    /** False once the file has been replaced: a process cannot load it again. */
    static boolean runsWhatIsIn(File llvm) {
        return Long.valueOf(FileStamp.of(llvm)).equals(stamp);
    }

    static void load(File llvm) throws CompileFailure {
        try {
            long before = FileStamp.of(llvm);
            LlvmLibrary.load(llvm);
            stamp = stamp == null ? Long.valueOf(before) : stamp;
        } catch (LlvmException e) {
            throw new CompileFailure(Problem.Kind.HOST_FAILURE, e.words());
        }
    }

    static byte[] run(File llvm, Request request) throws CompileFailure {
        load(llvm);
        if (request.passes().plugins().isEmpty()) {
            return onOwnThread(request);
        }
        // Plugins are written for clang, which has one thread.
        synchronized (InProcess.class) {
            return onOwnThread(request);
        }
    }

    private static byte[] onOwnThread(Request request) throws CompileFailure {
        CompletableFuture<byte[]> result = new CompletableFuture<>();
        Thread.ofPlatform().name("tenon-llvm").daemon().stackSize(STACK_SIZE).start(() -> {
            try {
                result.complete(Compilation.run(request));
            } catch (Throwable e) {
                result.completeExceptionally(e);
            }
        });
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof CompileFailure failure
                    ? failure
                    : new CompileFailure(Problem.Kind.UNIT_FAILED, "cannot be compiled: " + e.getCause());
        }
    }
}
