package dev.tenon.platform.ir;

import dev.tenon.core.Problem;
import dev.tenon.host.llvm.LlvmException;
import dev.tenon.host.llvm.ProcessLimits;
import dev.tenon.host.llvm.StandardOutput;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** The child process. To each request on standard input it answers {@link #ACCEPTED}, then a result or a failure. */
public final class WorkerMain {
    static final int ACCEPTED = 0xA1;
    static final int RESULT = 0xA2;
    static final int FAILURE = 0xA3;

    // One wrong bit in a count can make LLVM fill all of the machine's memory. Sound IR needs far less than this.
    private static final long BASE_MEMORY = 2L << 30;
    private static final long MEMORY_PER_IR_BYTE = 1000;

    private WorkerMain() {}

    /** Takes libLLVM's path, and the milliseconds after which to end if no request comes. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        File llvm = new File(arguments[0]);
        long idleTime = Long.parseLong(arguments[1]);
        BlockingQueue<Request> requests = new LinkedBlockingQueue<>();
        Thread.ofPlatform().daemon().start(() -> readUntilParentGoes(requests));
        ProcessLimits.forbidCoreDumps();

        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(StandardOutput.takeOver()));
        // The first request is on its way, however long it takes.
        Request request = requests.take();
        while (request != null) {
            answer(llvm, request, out);
            request = requests.poll(idleTime, TimeUnit.MILLISECONDS);
        }
        Runtime.getRuntime().halt(0); // An orderly exit would wait a while for the thread that is reading.
    }

    private static void answer(File llvm, Request request, DataOutputStream out) throws IOException {
        out.write(ACCEPTED);
        out.flush();
        ProcessLimits.limitMemory(BASE_MEMORY + MEMORY_PER_IR_BYTE * request.irSize());
        try {
            byte[] result = request.passes().areStandard() ? InProcess.run(llvm, request) : runAloud(llvm, request);
            out.write(RESULT);
            Request.writeBytes(out, result);
        } catch (CompileFailure failure) {
            out.write(FAILURE);
            failure.writeTo(out);
        }
        out.flush();
    }

    /** What the passes have printed is on its way to the parent before the answer is. */
    private static byte[] runAloud(File llvm, Request request) throws CompileFailure {
        try {
            InProcess.load(llvm);
            StandardOutput.unbufferLlvm();
            return InProcess.run(llvm, request);
        } catch (LlvmException e) {
            throw new CompileFailure(Problem.Kind.HOST_FAILURE, e.words());
        } finally {
            StandardOutput.flushC();
        }
    }

    /** Reads during a compilation too, since the end of the input is how the parent's death shows. */
    private static void readUntilParentGoes(BlockingQueue<Request> requests) {
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        try {
            while (true) {
                requests.add(Request.readFrom(in));
            }
        } catch (IOException | OutOfMemoryError _) {
            Runtime.getRuntime().halt(1);
        }
    }
}
