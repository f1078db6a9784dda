package dev.tenon.host;

import dev.tenon.core.link.Host;
import dev.tenon.core.link.SessionContext;
import dev.tenon.host.DynamicLoader.TlsBlock;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's own process, which is both the {@link Target} of a session's links and the {@link Executor} of its code. A
 * refusal by the system is a {@code LinkException}, and so is the use of a feature that the host has left at its
 * default.
 */
public interface NativeHost extends Host, Target, Executor {

    /** Until the result is closed, {@link #memory} hands out code that this kind of tool can work with. */
    default AutoCloseable openCodeTo(Tool tool) {
        throw lacks(tool == Tool.DEBUGGER ? "the gdb plugin" : "the perf plugin");
    }

    /** The C library that the process runs on, as one session links against it. */
    HostRuntime newRuntime(SessionContext session);

    @Override
    default DynamicLoader loader() {
        throw lacks("ELF's dynamic loader");
    }

    /** An archive of Tenon's helpers for this host, to be linked like any other. */
    byte[] helpers();

    /** An archive of the adapters through which a foreign C runtime, named as its folder is, runs on this host. */
    byte[] adapters(String runtime);

    @Override
    default @Nullable TlsBlock threadLocalBlock(
            ByteBuffer initial, long size, long alignment, boolean fixed, List<DynamicLoader.Export> names) {
        return loader().threadLocalBlock(initial, size, alignment, fixed, names);
    }

    @Override
    default boolean isIsolated() {
        return false;
    }

    /** The number of the process in which the code runs. */
    default long processId() {
        return ProcessHandle.current().pid();
    }

    @Override
    default long getLong(long address) {
        return NativeMemory.getLong(address);
    }

    @Override
    default void putLong(long address, long value) {
        NativeMemory.putLong(address, value);
    }

    @Override
    default String getString(long address) {
        return NativeMemory.getString(address);
    }

    @Override
    default byte[] read(long address, int size) {
        return NativeMemory.segment(address, size).toArray(ValueLayout.JAVA_BYTE);
    }

    @Override
    default void write(long address, byte[] bytes) {
        NativeMemory.buffer(address, bytes.length).put(bytes);
    }

    @Override
    @SuppressWarnings("MustBeClosedChecker") // The caller closes it.
    default Arena confinedArena() {
        return Arena.ofConfined();
    }

    @Override
    default Arena autoArena() {
        return Arena.ofAuto();
    }

    /** Who looks at linked code from outside the process. If both do, the debugger is served. */
    enum Tool {
        DEBUGGER,
        PROFILER
    }
}
