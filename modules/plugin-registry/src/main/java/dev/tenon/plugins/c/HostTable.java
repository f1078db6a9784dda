package dev.tenon.plugins.c;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.spi.Plugin;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import org.jspecify.annotations.Nullable;

/**
 * One plugin's {@code struct tenon_host}. It leads into Java only while a callback is under way, and otherwise to
 * plugin_idle.c: a destructor may use it after the JVM has ended, or in a forked child.
 */
final class HostTable {
    /** A function with fewer parameters leaves the other registers as they happen to be, and they are not looked at. */
    private static final FunctionDescriptor WORDS =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final MethodHandle ENTER = findEnter();
    private static final HostFunction[] FUNCTIONS = HostFunction.values();

    /** The innermost, since a generator's lookup may call plugins again. */
    private static final ThreadLocal<@Nullable Call> CURRENT = new ThreadLocal<>();

    /** Lives as long as the stubs, which refer to this object, and so until the plugin's destructors have run. */
    private final MemorySegment table = Arena.ofAuto().allocate(JAVA_LONG, 1L + FUNCTIONS.length);

    private final long noCallback;
    private final long[] stubs = new long[FUNCTIONS.length];
    private final long[] idle = new long[FUNCTIONS.length];
    private int callsUnderWay;

    /** The session and the library are the plugin's own. */
    HostTable(Session session, Library library) {
        long refuse = helper(library, "refuse");
        long error = helper(library, "error");
        noCallback = helper(library, "no_callback");
        for (int slot = 0; slot < FUNCTIONS.length; slot++) {
            HostFunction function = FUNCTIONS[slot];
            MethodHandle target = MethodHandles.insertArguments(ENTER, 0, this, function);
            stubs[slot] = session.upcall(target, WORDS, thrown -> failed(function, thrown))
                    .address();
            idle[slot] = function == HostFunction.ERROR ? error : refuse;
        }
        table.set(JAVA_INT, 0, Plugin.API_VERSION);
        table.set(JAVA_INT, Integer.BYTES, (int) table.byteSize());
    }

    /** A lookup does not answer for Tenon's helpers, but a reference finds them. */
    private static long helper(Library library, String name) {
        library.alias("idle " + name, "__tenon_plugin_" + name, 0);
        return library.findOrThrow("idle " + name).address();
    }

    long address() {
        return table.address();
    }

    /** Runs a callback, whose calls of the table on this thread go to {@code call}. */
    void serve(Call call, MethodHandle callback, long first, long second, long third) {
        Call outer = CURRENT.get();
        CURRENT.set(call);
        count(1);
        try {
            callback.invokeExact(first, second, third);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new AssertionError("a downcall throws nothing checked", e);
        } finally {
            count(-1);
            CURRENT.set(outer);
        }
        call.throwIfFailed();
    }

    /** A word at a time, since another thread may be reading. */
    private synchronized void count(int change) {
        callsUnderWay += change;
        long[] functions = callsUnderWay > 0 ? stubs : idle;
        for (int slot = 0; slot < functions.length; slot++) {
            table.setAtIndex(JAVA_LONG, 1L + slot, functions[slot]);
        }
    }

    private @Nullable Call currentCall() {
        Call call = CURRENT.get();
        return call != null && equals(call.callbacks.table) ? call : null;
    }

    @SuppressWarnings("unused")
    private long enter(HostFunction function, long a, long b, long c, long d, long e, long f) {
        Call call = currentCall();
        if (call == null) {
            return function == HostFunction.ERROR ? noCallback : 0;
        }
        return function.invoke(call, a, b, c, d, e, f);
    }

    private void failed(HostFunction function, Throwable thrown) {
        Call call = currentCall();
        if (call != null) {
            String reason = thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
            call.fail(function.nameInC() + ": " + reason, thrown);
        }
    }

    private static MethodHandle findEnter() {
        MethodType type = WORDS.toMethodType().insertParameterTypes(0, HostFunction.class);
        try {
            return MethodHandles.lookup().findVirtual(HostTable.class, "enter", type);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("enter", e);
        }
    }
}
