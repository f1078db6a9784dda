package dev.tenon.stubs;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** The helpers written in C and assembly, which the build compiles and Tenon links on demand. */
public final class Helpers {
    private Helpers() {}

    /** Throws an {@link IllegalCallerException} if this module's bindings could not be initialized. */
    public static void checkNativeAccess() {
        var _ = MemorySegment.NULL.reinterpret(0);
    }

    /**
     * Returns one archive for a host, such as {@code linux-x86_64}: {@code helpers}, or the adapters of a C runtime.
     * It is empty if it was not built.
     */
    public static Optional<byte[]> archive(String host, String name) {
        return read(host + "/" + name + ".a");
    }

    /** Returns the shared library in {@code src/main/c/registry} for a Linux host. It is empty if it was not built. */
    public static Optional<byte[]> threadRegistry(String host) {
        return read(host + "/registry.so");
    }

    /** Returns what is in {@code src/main/c/executor} or {@code program} for a Linux host. It is empty if it was not built. */
    public static Optional<byte[]> executor(String host, boolean forProgram) {
        return read(host + (forProgram ? "/program.so" : "/executor.so"));
    }

    /** Returns what is in {@code src/main/c/compiler} for a Linux host. It is empty if it was not built. */
    public static Optional<byte[]> compiler(String host) {
        return read(host.concat("/compiler.so"));
    }

    private static Optional<byte[]> read(String resource) {
        try (InputStream bytes = Helpers.class.getResourceAsStream(resource)) {
            return bytes == null ? Optional.empty() : Optional.of(bytes.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
