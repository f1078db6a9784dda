package dev.tenon.plugins.c;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.tenon.core.Session;
import dev.tenon.core.spi.Plugin;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** One plugin's {@code struct tenon_host}, and the way in from each of its functions. */
final class HostTable {
    /** A function with fewer parameters leaves the other registers as they happen to be, and they are not looked at. */
    private static final FunctionDescriptor WORDS =
            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG);

    private static final MethodHandle ENTER = findEnter();

    private final Callbacks callbacks;
    /** Lives as long as the stubs, which refer to this object: the plugin's destructors may still read the table. */
    private final Arena arena = Arena.ofAuto();

    private final MemorySegment noCallback = arena.allocateFrom("this thread is not in one of the plugin's callbacks");

    private HostTable(Callbacks callbacks) {
        this.callbacks = callbacks;
    }

    /** The table and its functions are valid until the session has closed. */
    static long create(Session session, Callbacks callbacks) {
        HostTable host = new HostTable(callbacks);
        HostFunction[] functions = HostFunction.values();
        MemorySegment table = host.arena.allocate(JAVA_LONG, 1L + functions.length);
        table.set(JAVA_INT, 0, Plugin.API_VERSION);
        table.set(JAVA_INT, Integer.BYTES, (int) table.byteSize());
        for (int slot = 0; slot < functions.length; slot++) {
            HostFunction function = functions[slot];
            MethodHandle target = MethodHandles.insertArguments(ENTER, 0, host, function);
            MemorySegment stub = session.upcall(target, WORDS, thrown -> host.failed(function, thrown));
            table.setAtIndex(JAVA_LONG, 1L + slot, stub.address());
        }
        return table.address();
    }

    @SuppressWarnings("unused")
    private long enter(HostFunction function, long a, long b, long c, long d, long e, long f) {
        Call call = callbacks.currentCall();
        if (call == null) {
            return function == HostFunction.ERROR ? noCallback.address() : 0;
        }
        return function.invoke(call, a, b, c, d, e, f);
    }

    private void failed(HostFunction function, Throwable thrown) {
        Call call = callbacks.currentCall();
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
