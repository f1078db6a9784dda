package dev.tenon.plugins.c;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Library;
import dev.tenon.core.Session;
import dev.tenon.core.spi.Plugin;
import dev.tenon.host.Executor;
import java.lang.foreign.FunctionDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * One plugin's {@code struct tenon_host}, which is in plugin_table.c. It leads into Java only while a callback is under
 * way: a destructor may use it after the JVM has ended, or in a forked child.
 */
final class HostTable {
    // The fields of struct table.
    private static final int UPCALL = 0;
    private static final int NO_CALLBACK = 8;
    private static final int API_VERSION = 16;

    /** A slot and six words. Those that a function does not have are as they happen to be, and are not looked at. */
    private static final FunctionDescriptor WORDS = FunctionDescriptor.of(
            JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final MethodHandle ENTER = findEnter();
    private static final HostFunction[] FUNCTIONS = HostFunction.values();

    /** The innermost, since a generator's lookup may call plugins again. */
    private static final ThreadLocal<@Nullable Call> CURRENT = new ThreadLocal<>();

    final Executor process;
    private final long table;
    private final long upcall;
    private int callsUnderWay;

    /** The session and the library are the plugin's own. */
    HostTable(Session session, Library library, Executor process) {
        this.process = process;
        // A lookup does not answer for Tenon's helpers, but a reference finds them.
        library.alias("host table", "__tenon_plugin_table", 0);
        table = library.findOrThrow("host table").address();
        process.putLong(table + API_VERSION, Plugin.API_VERSION); // with the padding after it

        upcall = session.upcall(ENTER.bindTo(this), WORDS, thrown -> failed("the table", thrown))
                .address();
    }

    long address() {
        return table + API_VERSION;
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

    private synchronized void count(int change) {
        callsUnderWay += change;
        process.putLong(table + UPCALL, callsUnderWay > 0 ? upcall : 0);
    }

    private @Nullable Call currentCall() {
        Call call = CURRENT.get();
        return call != null && equals(call.callbacks.table) ? call : null;
    }

    @SuppressWarnings("unused")
    private long enter(long slot, long a, long b, long c, long d, long e, long f) {
        HostFunction function = FUNCTIONS[(int) slot];
        Call call = currentCall();
        if (call == null) {
            return function == HostFunction.ERROR ? process.getLong(table + NO_CALLBACK) : 0;
        }
        try {
            return function.invoke(call, a, b, c, d, e, f);
        } catch (RuntimeException misuse) {
            failed(function.nameInC(), misuse);
            return 0;
        }
    }

    private void failed(String function, Throwable thrown) {
        Call call = currentCall();
        if (call != null) {
            String reason = thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
            call.fail(function + ": " + reason, thrown);
        }
    }

    private static MethodHandle findEnter() {
        try {
            return MethodHandles.lookup().findVirtual(HostTable.class, "enter", WORDS.toMethodType());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("enter", e);
        }
    }
}
