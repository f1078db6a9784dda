package dev.tenon.host.llvm;

import dev.tenon.stubs.libc.LibC;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** For a process that only compiles, and answers on its standard output: keeps what passes print out of the answers. */
public final class StandardOutput {
    private static final String STREAM = "_ZN4llvm4outsEv";
    private static final String SET_BUFFER = "_ZN4llvm11raw_ostream16SetBufferAndModeEPcmNS0_10BufferKindE";

    private StandardOutput() {}

    /** Returns the only way to the standard output. What others write to it goes to standard error from now on. */
    public static OutputStream takeOver() throws IOException {
        OutputStream out = new FileOutputStream("/proc/self/fd/1");
        LibC.dup2(2, 1);
        return out;
    }

    /** The process ends by being killed, so what stayed in LLVM's buffer would be lost. */
    public static void unbufferLlvm() throws LlvmException {
        Functions.call(LlvmLibrary.require(SET_BUFFER), Functions.call(LlvmLibrary.require(STREAM)));
    }

    public static void flushC() {
        LibC.fflush(0);
    }
}
