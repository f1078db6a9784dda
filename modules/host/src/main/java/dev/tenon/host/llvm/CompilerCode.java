package dev.tenon.host.llvm;

import dev.tenon.core.Problem;
import dev.tenon.core.link.Origin;
import dev.tenon.host.NativeMemory;
import dev.tenon.host.executor.PipedChild;
import dev.tenon.host.linux.OwnCode;
import dev.tenon.stubs.Words;
import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The two ways to run the compiler. A request and an answer each begin with the size of the rest, in four bytes. */
public final class CompilerCode {
    private static volatile byte @Nullable [] bytes;
    private static @Nullable ToLongFunction<String> loaded;

    private CompilerCode() {}

    private static byte[] bytes() {
        byte[] known = bytes;
        known = known == null ? OwnCode.compiler() : known;
        bytes = known;
        return known;
    }

    /**
     * Starts an executor, which loads LLVM while the caller goes on.
     *
     * @param idleMillis how long after an answer it ends if no request has come; or 0 if it stays
     */
    public static PipedChild startExecutor(File llvm, long idleMillis) {
        return OwnCode.start(bytes(), List.of(llvm.getPath(), Long.toString(idleMillis)));
    }

    /** Loads LLVM into the JVM, unless that was done before, and returns the answer. */
    public static byte[] loadInProcess(File llvm) {
        try (Arena arena = Arena.ofConfined()) {
            return call("tenon_load_llvm", arena.allocateFrom(llvm.getPath()).address(), 0);
        }
    }

    /** LLVM must have been loaded. */
    public static byte[] compileInProcess(byte[] request) {
        try (Arena arena = Arena.ofConfined()) {
            long address = arena.allocateFrom(ValueLayout.JAVA_BYTE, request).address();
            return call("tenon_compile", address + Integer.BYTES, request.length - Integer.BYTES);
        }
    }

    private static synchronized long addressOf(String function) {
        loaded = loaded == null ? OwnCode.load(bytes(), "compiler") : loaded;
        return loaded.applyAsLong(function);
    }

    private static byte[] call(String function, long first, long second) {
        long answer = Words.call(addressOf(function), first, second, 0, 0, 0, 0);
        if (answer == 0) {
            throw Origin.NONE.error(Problem.Kind.HOST_FAILURE, "there is no memory or no thread to compile with");
        }
        try {
            int size = NativeMemory.buffer(answer, Integer.BYTES)
                    .order(ByteOrder.BIG_ENDIAN)
                    .getInt(0);
            byte[] copy = new byte[Integer.BYTES + size];
            NativeMemory.buffer(answer, copy.length).get(0, copy);
            return copy;
        } finally {
            var _ = Words.call(addressOf("tenon_free"), answer, 0, 0, 0, 0, 0);
        }
    }
}
