package dev.tenon.host.linux;

import dev.tenon.core.NativeCrashException;
import dev.tenon.host.common.FloatState;
import java.lang.foreign.Arena;
import java.lang.invoke.MethodHandle;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A process in which code runs, with what Tenon keeps for all of that process's sessions. Addresses and descriptors are
 * that process's, unless they are called views.
 */
abstract class LinuxProcess {
    /** See {@link dev.tenon.host.DynamicLoader#lock}. */
    final Object loaderLock = new Object();

    /** libgcc's function of that name, once a machine has needed it. */
    volatile long clearCache;

    /** With no ordering: threads that race find the same address. */
    private final long[] functions = new long[CFunction.values().length];

    private final Map<Class<?>, Object> attachments = new ConcurrentHashMap<>();

    abstract boolean isJvm();

    /** Throws {@link dev.tenon.core.NativeCrashException} if the process has ended. */
    void checkAlive() {}

    /** Its folder in {@code /proc}, by a name that means the same to every process. */
    abstract String folder();

    // Calls.

    /** Calls a function of up to six words. */
    abstract long invoke(long function, long a, long b, long c, long d, long e, long f);

    final long call(long function, long... arguments) {
        long[] all = Arrays.copyOf(arguments, 6);
        return invoke(function, all[0], all[1], all[2], all[3], all[4], all[5]);
    }

    final long call(CFunction function, long... arguments) {
        return call(addressOf(function), arguments);
    }

    // These make no array, since what frees memory must work while the heap is full.

    final long call(CFunction function, long first) {
        return call(function, first, 0);
    }

    final long call(CFunction function, long first, long second) {
        return invoke(addressOf(function), first, second, 0, 0, 0, 0);
    }

    /** For a function that gives back what a process that has ended no longer has. */
    final void release(CFunction function, long handle) {
        try {
            call(function, handle);
        } catch (NativeCrashException _) {
            // The next use says so.
        }
    }

    /** Calls a function, and returns the errno that it leaves. */
    abstract int errorOf(CFunction function, long... arguments);

    @SuppressWarnings("EnumOrdinal") // As in an EnumMap, with no lock.
    final long addressOf(CFunction function) {
        long address = functions[function.ordinal()];
        if (address == 0) {
            address = lookUp(function);
            functions[function.ordinal()] = address;
        }
        return address;
    }

    abstract long lookUp(CFunction function);

    /** A function with no parameters and no result that runs Java code, until the arena closes. It throws nothing. */
    abstract long callback(MethodHandle target, Arena arena);

    // Memory.

    abstract long getLong(long address);

    abstract void putLong(long address, long value);

    abstract byte[] read(long address, int size);

    /** The elements of this size before the first that begins with a zero word, or is a zero byte. */
    abstract byte[] readUntilZero(long address, int elementSize);

    /** A C string; empty for a null pointer. */
    String getString(long address) {
        return address == 0 ? "" : new String(readUntilZero(address, 1), StandardCharsets.UTF_8);
    }

    abstract void write(long address, byte[] bytes);

    /** Memory that the JVM and the process see at one address. */
    abstract Arena confinedArena();

    /** Such memory that stays for as long as the process. */
    abstract Arena lastingArena();

    /** Maps one of the process's files in memory into the JVM. The pages are supplied at once if all will be written. */
    abstract long viewOf(int descriptor, long size, boolean whole);

    abstract void closeView(long view, long size);

    /** Maps zeros at this address, or anywhere for 0. A forked child has its own copy. */
    abstract Window mapZeros(long address, long size, boolean processWrites);

    /** A window on a page that is there already, and that the process no longer writes. */
    abstract Window windowOnPage(long address);

    /** The range itself stays mapped. */
    abstract void closeWindow(Window window);

    // What its sessions share: one object of each type, which that type makes on first use.

    final <T> @Nullable T attached(Class<T> type) {
        return type.cast(attachments.get(type));
    }

    /** Returns the one that counts, which is another if a thread was quicker. */
    final <T> T attach(Class<T> type, T made) {
        return Objects.requireNonNullElse(type.cast(attachments.putIfAbsent(type, made)), made);
    }

    /** Null if the process itself puts the modes back after each of Tenon's calls. */
    abstract @Nullable FloatState floatState();
}
