package dev.tenon.host;

import dev.tenon.core.link.UnloadCleanups;
import dev.tenon.host.DynamicLoader.SharedLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The process in which linked code runs, as the code that starts, calls and stops it sees that process. Every address
 * is one of that process. Layout and relocation see a {@link Target} instead.
 */
public interface Executor {
    /** Calls a function whose parameters, if it has any, and result are integers or pointers. */
    long call(long function, long first, long second, long third, long fourth);

    /** The same with up to six arguments. */
    long call(long function, long[] arguments);

    /** The same for a constructor or a destructor of a guest, which must not change the JVM's floating-point modes. */
    default long callAsGuest(long function, long first, long second, long third, long fourth) {
        return call(function, first, second, third, fourth);
    }

    /** Calls an indirect function's resolver, with the arguments that the system's loader gives one. */
    default long callResolver(long resolver) {
        return call(resolver, 0, 0, 0, 0);
    }

    /**
     * Registers an {@linkplain UnloadCleanups unload cleanup} that calls a function with no arguments, and returns its
     * number. Unless the function returns zero, nothing more is freed.
     */
    default long callOnUnload(UnloadCleanups.Stage stage, long function) {
        return UnloadCleanups.NONE;
    }

    MethodHandle downcall(MemorySegment function, FunctionDescriptor descriptor, Linker.Option... options);

    Downcalls downcalls();

    /** What a handle of {@link #downcalls} takes for a function. Each call keeps the arena open. */
    Object entry(long function, Arena scope);

    /** A function pointer that lives as long as any of the session's code may run. */
    MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor);

    /** A function pointer that lives, and keeps its target reachable, until the arena is closed. */
    MemorySegment upcall(MethodHandle target, FunctionDescriptor descriptor, Arena arena);

    long getLong(long address);

    void putLong(long address, long value);

    /** A C string; empty for a null pointer. */
    String getString(long address);

    byte[] read(long address, int size);

    void write(long address, byte[] bytes);

    /** A segment for a range of the process's memory, in an arena's scope. */
    MemorySegment segment(long address, long size, Arena scope);

    /** A pointer that the process's code has given, as a downcall would return it. */
    default MemorySegment pointer(long address, long size) {
        return address <= 0
                ? MemorySegment.ofAddress(address)
                : segment(address, Math.min(size, Long.MAX_VALUE - address), Arena.global());
    }

    /** A range of the process's memory, or a copy of it, that Java can read. */
    default MemorySegment contentsOf(long address, long size) {
        return segment(address, size, Arena.global());
    }

    /** Whether the process is another than the JVM's. */
    boolean isIsolated();

    /** Runs an action when the arena is closed, before those that were added earlier. */
    void onClose(Arena arena, Runnable action);

    /** Memory for the arguments and results of one call, which Java and the process see at the same address. */
    Arena confinedArena();

    /** Such memory that stays for as long as the arena is reachable. */
    Arena autoArena();

    /** Opens a shared library by its path or its name; null if it cannot be. */
    @Nullable
    SharedLibrary openLibrary(String name);

    DynamicLoader loader();

    /** Null while no thread can have anything to do with linked code, or where that is not watched. */
    default @Nullable ThreadWatch threads() {
        return null;
    }

    /** The folders in which the system's compiler has its linker look for libraries. */
    List<Path> libraryFolders();

    /** Runs the release now if the condition holds, and otherwise once it is seen to hold, even after closing. */
    void releaseWhen(BooleanSupplier idle, Runnable release);

    /** Whether an address lies in executable memory. Slow. */
    boolean isCode(long address);

    /** A C++ name as its source spells it, by the process's own C++ runtime; any other name as it is. */
    String demangle(String name);
}
